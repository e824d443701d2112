arena: {type: box, width: 1}
motion: {type: replay, file: path.nc}
phases: [{name: replay, duration: 10}]
record: {path: 0.25}
