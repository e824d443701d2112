# Directed runs make place fields directional (Sharp 1991).
# The cylinder and the network are those of sharp_landmarks.yaml, but the rat only shuttles along one line. No input
# occurs at headings between east and west, so the two are never associated, and different cells learn each.
seed: 1
dt: 0.01
arena:
  type: cylinder
  diameter: 0.76
  landmarks: [[0.76, 0.38], [0.6487, 0.6487], [0.38, 0.76], [0.1113, 0.6487],
              [0, 0.38], [0.1113, 0.1113], [0.38, 0], [0.6487, 0.1113]]
motion: {type: route, waypoints: [[0.03, 0.38], [0.73, 0.38]], speed: 0.2}
populations:
  sensory: {type: landmark, size: 240, distance: [0, 0.76], width: 0.07, directional: 0.5}
  entorhinal: {type: pyramidal, size: 60, inhibition: {type: k_winners, k: 1, clusters: 3}}
  hippocampus: {type: pyramidal, size: 20, inhibition: {type: k_winners, k: 1}}
projections:                 # large initial weights give an untrained cell a higher drive than a trained one
  cortical: {from: sensory, to: entorhinal, wiring: full, weight: [0.5, 1], rule: {type: instar, eta: 0.2}}
  perforant: {from: entorhinal, to: hippocampus, wiring: full, weight: [0.5, 1], rule: {type: instar, eta: 0.2}}
phases:
  - {name: shuttle, duration: 600}
record:
  path: 0.1
  sensory_rate: false
  maps: {count: 1, bin: 0.0133, headings: 2}   # east and west; the middle row of 57 is the track
