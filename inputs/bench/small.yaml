# every_step.yaml with a tenth of the cells and of the afferents, so that the fixed cost per step is significant.
arena: {type: box, width: 2}
motion: {type: forage, speed: 0.15}
populations:
  ta:  {type: grid, size: 200, spacing: [0.3, 0.8], modules: 0, floor: 0.15}
  ca3: {type: place, size: 1000, width: 0.1}
  ca1: {type: pyramidal, size: 1000, tuft_coupling: 1, inhibition: {type: threshold, value: 0.05}}
projections:
  schaffer:
    from: ca3
    to: ca1
    afferents: 100
    weight: [0, 0.02]
    rule: {type: delta, eta: 1, tuft: 0.9, excitatory: false}
  temporoammonic: {from: ta, to: ca1, onto: tuft, afferents: 20, weight: [0, 0.1]}
phases:
  - {name: learn, duration: 600}
checkpoint: {keep_state: false}
record: {cells: 0}
