# 10 million synapses from place cells (3% active) that learn at every step,
# and 2 million fixed ones from grid cells (31%).
arena: {type: box, width: 2}
motion: {type: forage, speed: 0.15}
populations:
  ta:  {type: grid, size: 2000, spacing: [0.3, 0.8], modules: 0, floor: 0.15}
  ca3: {type: place, size: 10000, width: 0.1}
  ca1: {type: pyramidal, size: 10000, tuft_coupling: 1, inhibition: {type: threshold, value: 0.05}}
projections:
  schaffer:
    from: ca3
    to: ca1
    afferents: 1000
    weight: [0, 0.002]
    rule: {type: delta, eta: 1, tuft: 0.9, excitatory: false}
  temporoammonic: {from: ta, to: ca1, onto: tuft, afferents: 200, weight: [0, 0.01]}
phases:
  - {name: learn, duration: 30}
checkpoint: {keep_state: false}
record: {cells: 0}
