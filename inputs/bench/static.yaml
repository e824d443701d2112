# 5 million fixed synapses from grid cells, of which 31% are active.
arena: {type: box, width: 2}
motion: {type: forage, speed: 0.15}
populations:
  ta:  {type: grid, size: 5000, spacing: [0.3, 0.8], modules: 0, floor: 0.15}
  ca1: {type: pyramidal, size: 10000, inhibition: {type: threshold, value: 0.05}}
projections:
  temporoammonic: {from: ta, to: ca1, afferents: 500, weight: [0, 0.004]}
phases:
  - {name: learn, duration: 120}
checkpoint: {keep_state: false}
record: {cells: 0}
