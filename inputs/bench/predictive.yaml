# The main model with 12 million synapses.
arena: {type: box, width: 2}
motion: {type: forage, speed: 0.2}
populations:
  ta:  {type: grid, size: 2000}
  ca3: {type: place, size: 10000, width: 0.1}
  ca1: {type: pyramidal, size: 10000}
projections:
  schaffer: {from: ca3, to: ca1, afferents: 1000, rule: plateau_td}
  temporoammonic: {from: ta, to: ca1, onto: tuft, afferents: 200, rule: dendritic_prediction}
phases:
  - {name: learn, duration: 1800}
checkpoint: {keep_state: false}
record: {cells: 0}
