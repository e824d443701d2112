# Pattern completion in CA3 when every cell receives input from all cues (Nakazawa et al. 2002).
# Unlike in ca3_completion.yaml, removing three cues in four leaves each cell with a biased subset of its input.
# Recurrent synapses trained by Hebb's rule restore part of the full activity pattern.
seed: 1
dt: 0.01
arena:
  type: box
  width: 0.8
  landmarks: [[0.8, 0.4], [0.4, 0.8], [0, 0.4], [0.4, 0]]   # one on each wall
motion: {type: forage, speed: 0.2, turning: 1.5, bounce: random}
populations:
  sensory: {type: landmark_vector, size: 400, width: 0.08, margin: 0.05}
  ca3: {type: pyramidal, size: 1000, inhibition: {type: k_winners, share: 0.1}}
projections:                 # hebb normalizes each cell's weights to unit length, even with learning disabled
  perforant: {from: sensory, to: ca3, afferents: 12, weight: [0, 1], rule: hebb, plastic: false}
  recurrent:
    from: ca3
    to: ca3
    afferents: 100
    weight: [0, 1]
    rule: {type: hebb, eta: 2}
    pooling: mean
    gain: 80                 # independent of the cell count; scale it with the square root of the afferent count
phases:                      # all four tests use the same path; those before training model the mutant
  - {name: naive_all_cues, duration: 120, learn: false, reset: true, path: test}
  - {name: naive_one_cue, duration: 120, learn: false, reset: true, path: test, set: {arena.removed: [1, 2, 3]}}
  - name: train              # the recurrent synapses learn with gain 0, to avoid positive feedback
    duration: 300
    reset: true
    set: {projections.recurrent.gain: 0}
  - {name: all_cues, duration: 120, learn: false, reset: true, path: test}
  - {name: one_cue, duration: 120, learn: false, reset: true, path: test, set: {arena.removed: [1, 2, 3]}}
record:
  sensory_rate: false
  ca3_cell: 1000
  ca3_rate: false
  ca3_rate_map: true         # along the path, one for each phase
  epochs: {bin: 0.04}
  maps: {count: 0}
