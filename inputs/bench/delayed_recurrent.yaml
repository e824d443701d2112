# recurrent.yaml with an axonal delay of 50 ms, and a Hebbian update every 0.1 s.
arena: {type: box, width: 2}
motion: {type: forage, speed: 0.15}
populations:
  cue: {type: place, size: 10000, width: 0.3, reach: 6}
  ca3: {type: pyramidal, size: 10000, tau: 0.045, inhibition: {type: mean, strength: 100, solver: explicit}}
projections:
  mossy: {from: cue, to: ca3, wiring: one_to_one, weight: 1}
  recurrent:
    from: ca3
    to: ca3
    afferents: 1000
    weight: [0, 0.002]
    delay: 0.05
    learn_every: 0.1
    rule: {type: hebb, eta: 0.001, max_weight: 0.004}
phases:
  - {name: learn, duration: 30}
checkpoint: {keep_state: false}
record: {cells: 0}
