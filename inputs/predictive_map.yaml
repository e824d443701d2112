# The predictive map on a loop (Stachenfeld et al. 2017; the rule is after Lee 2020).
# A rat runs laps. Where CA3 and entorhinal input both drive a CA1 cell, a dendritic plateau gates learning, and the
# cell's field expands backward into the discounted future rate of one CA3 cell: its successor representation.
seed: 1
dt: 0.01                     # s; all values are in SI units
arena: {type: loop, length: 4}
motion: {type: run, speed: 0.2, speed_sd: 0.05}
populations:
  ta:  {type: grid, size: 1000}
  ca3: {type: place, size: 2000, width: 0.08}
  ca1: {type: pyramidal, size: 2000}
projections:
  schaffer: {from: ca3, to: ca1, afferents: 200, rule: {type: plateau_td, horizon: 1}}
  temporoammonic: {from: ta, to: ca1, onto: tuft, afferents: 300, rule: {type: dendritic_prediction}}
phases:
  - {name: learn, duration: 1800}
checkpoint: {every: 1800}    # wall-clock seconds
record: {every: 0.5, cells: 256, maps: {count: 11}}
