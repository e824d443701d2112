# Recurrent synapses in CA3 complete a place code from one cue in four (Nakazawa et al. 2002).
# Each cell is driven by a single cue. When three cues are removed, three quarters of the cells lose all input, and fire
# at their original positions only if the recurrent synapses are trained. The paper's mutants lacked that plasticity.
seed: 1
dt: 0.01
arena:
  type: box
  width: 0.8
  landmarks: [[0.8, 0.4], [0.4, 0.8], [0, 0.4], [0.4, 0]]   # one on each wall
motion: {type: forage, speed: 0.2, turning: 1.5, bounce: random}
populations:
  sensory: {type: landmark_vector, size: 1000, width: 0.08, margin: 0.05}
  ca3: {type: pyramidal, size: 1000, inhibition: {type: k_winners, share: 0.15}}
projections:
  perforant: {from: sensory, to: ca3, afferents: 1, weight: 1}
  recurrent:
    from: ca3
    to: ca3
    afferents: 100
    weight: [0, 0.05]
    rule: {type: instar, eta: 0.2}
    learn_every: 0.1         # s
    pooling: mean            # with `share` above, the gain is independent of the cell and afferent counts
    gain: 20                 # at a much higher gain, activity is self-sustaining and independent of position
phases:                      # all four tests use the same path; those before training model the mutant
  - {name: naive_all_cues, duration: 120, learn: false, reset: true, path: test}
  - {name: naive_one_cue, duration: 120, learn: false, reset: true, path: test, set: {arena.removed: [1, 2, 3]}}
  - {name: train, duration: 300, reset: true}
  - {name: all_cues, duration: 120, learn: false, reset: true, path: test}
  - {name: one_cue, duration: 120, learn: false, reset: true, path: test, set: {arena.removed: [1, 2, 3]}}
record:
  sensory_rate: false
  ca3_cell: 1000
  ca3_rate: false
  ca3_rate_map: true         # along the path, one for each phase
  epochs: {bin: 0.04}
  maps: {count: 0}
