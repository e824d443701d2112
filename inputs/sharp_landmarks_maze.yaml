# Place fields are directional on the arms of a radial maze (Sharp 1991).
# The rat runs from the centre to the end of a random arm and back, among the cues of sharp_landmarks.yaml. A cell
# learns to fire on outward or on inward runs. That requires more cells: the arms are longer than the track of
# sharp_landmarks_track.yaml, so both layers have three times the cells. For foraging in the same maze:
#   --set 'motion={type: forage, turning: 1.5, bounce: random}'
seed: 1
dt: 0.01
arena:
  type: radial
  arms: 8
  arm_length: 0.38           # from the centre; there is a cue at the end of each arm
  arm_width: 0.1
  landmarks: [[0.76, 0.38], [0.6487, 0.6487], [0.38, 0.76], [0.1113, 0.6487],
              [0, 0.38], [0.1113, 0.1113], [0.38, 0], [0.6487, 0.1113]]
motion: {type: route, order: star, speed: 0.2}
populations:
  sensory: {type: landmark, size: 240, distance: [0, 0.76], width: 0.07, directional: 0.5}
  entorhinal: {type: pyramidal, size: 180, inhibition: {type: k_winners, k: 1, clusters: 3}}
  hippocampus: {type: pyramidal, size: 60, inhibition: {type: k_winners, k: 1}}
projections:                 # large initial weights give an untrained cell a higher drive than a trained one
  cortical: {from: sensory, to: entorhinal, wiring: full, weight: [0.5, 1], rule: {type: instar, eta: 0.2}}
  perforant: {from: entorhinal, to: hippocampus, wiring: full, weight: [0.5, 1], rule: {type: instar, eta: 0.2}}
phases:
  - {name: visit_arms, duration: 1200}
record:
  path: 0.1
  sensory_rate: false
  entorhinal_map: false
  maps: {count: 1, bin: 0.0133, headings: 8}   # heading n points outward along arm n
