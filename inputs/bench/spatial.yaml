# 1,000 grid cells and 1,000 place cells (3% active).
arena: {type: box, width: 2}
motion: {type: forage, speed: 0.15}
populations:
  grid:  {type: grid, size: 1000, spacing: [0.3, 0.8], modules: 0}
  place: {type: place, size: 1000, width: 0.2, reach: 1}
phases:
  - {name: learn, duration: 3600}
checkpoint: {keep_state: false}
# A population is evaluated, as a whole, only at steps where its rates are read, so one cell is recorded at every step.
record: {cells: 1, every: 0.01, path: 0.5}
