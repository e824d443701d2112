# Place fields form without plasticity, but require it to persist (Kentros et al. 1998).
# Two populations receive the same cues on two visits, and only one is plastic. Both have fields that are stable within
# a visit. Between visits 70% of the weights are resampled: the learned fields persist, and the others do not.
# This turnover is our hypothesis, not the paper's.
seed: 1
dt: 0.01
arena:
  type: box
  width: 0.8
  landmarks: [[0.8, 0.4], [0.4, 0.8], [0, 0.4], [0.4, 0]]   # one on each wall
motion: {type: forage, speed: 0.2, turning: 1.5, bounce: random}
populations:
  sensory: {type: landmark_vector, size: 200, width: 0.08, margin: 0.05}
  normal: {type: pyramidal, size: 400, inhibition: {type: k_winners, k: 20}}
  blocked: {type: pyramidal, size: 400, inhibition: {type: k_winners, k: 20}}
projections:
  to_normal: {from: sensory, to: normal, wiring: full, weight: [0, 1], rule: {type: hebb, eta: 0.1}}
  to_blocked: {from: sensory, to: blocked, wiring: full, weight: [0, 1], rule: {type: hebb, eta: 0.1}, plastic: false}
phases:
  - {name: first_visit, duration: 300}
  - name: second_visit
    duration: 300
    reset: true
    set: {projections.to_normal.turnover: 0.7, projections.to_blocked.turnover: 0.7}
record:
  cells: all
  sensory_rate: false
  normal_rate: false
  blocked_rate: false
  normal_rate_map: true
  blocked_rate_map: true
  epochs: {every: 150, bin: 0.04}   # the two halves of each visit
  maps: {count: 0}
