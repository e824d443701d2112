# Place fields learned from landmarks by two layers of competitive learning (Sharp 1991).
# Sensory cells signal the distance of a cue, and half of them its bearing too. After random exploration each
# hippocampal cell has one field, the same at every heading. Removing half the cues preserves it; a swap does not.
seed: 1
dt: 0.01
arena:
  type: cylinder
  diameter: 0.76             # eight cues on the wall, anticlockwise from the east
  landmarks: [[0.76, 0.38], [0.6487, 0.6487], [0.38, 0.76], [0.1113, 0.6487],
              [0, 0.38], [0.1113, 0.1113], [0.38, 0], [0.6487, 0.1113]]
motion: {type: forage, speed: 0.2, turning: 1.5, bounce: random}
populations:
  sensory: {type: landmark, size: 240, distance: [0, 0.76], width: 0.07, directional: 0.5}
  entorhinal: {type: pyramidal, size: 60, inhibition: {type: k_winners, k: 1, clusters: 3}}
  hippocampus: {type: pyramidal, size: 20, inhibition: {type: k_winners, k: 1}}
projections:                 # large initial weights give an untrained cell a higher drive than a trained one
  cortical: {from: sensory, to: entorhinal, wiring: full, weight: [0.5, 1], rule: {type: instar, eta: 0.2}}
  perforant: {from: entorhinal, to: hippocampus, wiring: full, weight: [0.5, 1], rule: {type: instar, eta: 0.2}}
phases:                      # each phase ends with a probe; a phase of duration 0 is only a probe
  - {name: untrained, duration: 0}
  - {name: explore, duration: 600}
  - {name: cues_removed, duration: 0, set: {arena.removed: [1, 3, 5, 7]}}
  - {name: cues_swapped, duration: 0, set: {arena.swapped: [[0, 4], [2, 6]]}}
record:
  path: 0.1
  sensory_rate: false
  maps: {count: 1, bin: 0.04, headings: 8}
