# Place fields as sums of grid cells (Solstad et al. 2006), with no learning.
# Grids of many spacings and orientations with one common peak sum constructively there and cancel elsewhere.
# Inhibition, by a fixed threshold or by k-winners competition, removes the residual.
seed: 1
arena: {type: box, width: 1}
motion: still
populations:
  grid: {type: grid, size: 1000, spacing: [0.28, 0.73], modules: 0, floor: -0.5}   # one lattice per cell
  place: {type: pyramidal, size: 400, inhibition: {type: threshold, value: 0.5}}
  competing: {type: pyramidal, size: 400, inhibition: {type: k_winners, k: 20}}
projections:                 # a cell's afferents are the 50 grid cells with the highest rates at its random centre
  to_place: {from: grid, to: place, afferents: 50, wiring: {type: common_phase, sigma: 0.12}}
  to_competing: {from: grid, to: competing, afferents: 50, wiring: {type: common_phase, sigma: 0.12}}
phases:
  - {name: probe, duration: 0}
record:
  cells: all
  grid_map: true
  to_place_weight: true
  maps: {count: 1, bin: 0.02}
