# Place fields expand backward with experience (Mehta et al. 1997, 2000).
# A rat runs laps in one direction. Each CA1 field starts as a weak, symmetric copy of one CA3 field. As the cell
# learns to predict that input, its field widens, shifts against the running direction, and becomes negatively skewed.
# With no preferred direction there is no shift:  --set 'motion={type: walk}'
seed: 1
dt: 0.01
arena: {type: loop, length: 4}
motion: {type: run, speed: 0.2, speed_sd: 0.05}
populations:
  ta:  {type: grid, size: 1000}
  ca3: {type: place, size: 2000, width: 0.08}
  ca1: {type: pyramidal, size: 64}
projections:
  schaffer: {from: ca3, to: ca1, afferents: 200, rule: {type: plateau_td, horizon: 1}}
  temporoammonic: {from: ta, to: ca1, onto: tuft, afferents: 300, rule: dendritic_prediction}
phases:
  - {name: laps, duration: 1800}       # about 90 laps
record:
  ta_rate: false
  ca3_rate: false
  ca1_rate_map: true                   # the mean rate along the simulated path, as in an experiment
  epochs: {by_lap: true, bin: 0.02}
