# 1,000 boundary cells in a box with one barrier.
arena: {type: box, width: 2, walls: [[1, 0, 1, 1]]}
motion: {type: forage, speed: 0.15, start: [0.7, 0.7]}
populations:
  boundary: {type: boundary, size: 1000, rays: 180}
phases:
  - {name: learn, duration: 1800}
checkpoint: {keep_state: false}
# A population is evaluated, as a whole, only at steps where its rates are read, so one cell is recorded at every step.
record: {cells: 1, every: 0.01, path: 0.5}
