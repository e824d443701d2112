# The main model with the cell counts of a rat's hippocampus, and 10^9 plastic synapses.
arena: {type: box, width: 2}
motion: {type: forage, speed: 0.2}
populations:
  ta:  {type: grid, size: 250000}
  ca3: {type: place, size: 250000, width: 0.1}
  ca1: {type: pyramidal, size: 400000}
projections:
  schaffer: {from: ca3, to: ca1, afferents: 2000, rule: plateau_td}
  temporoammonic: {from: ta, to: ca1, onto: tuft, afferents: 500, rule: dendritic_prediction}
phases:
  - {name: learn, duration: 1800}
checkpoint: {keep_state: false}
record: {ta_rate: false, ca3_rate: false, maps: {count: 3}}
