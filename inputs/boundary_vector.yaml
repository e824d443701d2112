# Place fields as thresholded sums of boundary vector cells (Hartley et al. 2000), with no learning.
# In the four boxes of O'Keefe and Burgess (1996) a field keeps its distance from the nearer walls, and stretches or
# splits when opposite walls move apart. A barrier duplicates it.
seed: 1
dt: 0.01
arena: {type: box, width: 0.61, height: 0.61}
motion: {type: forage, speed: 0.2, turning: 1.5, bounce: random}
populations:
  # Two cells with listed synapses: A (cell 0) is tuned to two adjacent walls, and S (cell 1) to two opposite walls.
  chosen_bvc:
    type: boundary
    size: 5
    distances:  [0.169,    0.265,    0.265,    0.265, 0.169]      # m
    directions: [3.141593, 4.712389, 3.141593, 0,     4.712389]   # west, south, west, east, south
  hand_built: {type: pyramidal, size: 2, inhibition: {type: threshold, value: [1.5, 2.4]}}
  # A randomly wired population. Each threshold is fixed at 75% of the cell's maximum drive in the small box.
  bvc: {type: boundary, size: 420}   # 60 at each of the seven default distances, in random directions
  place: {type: pyramidal, size: 500, inhibition: {type: threshold, relative: 0.75}}
projections:
  by_hand:
    from: chosen_bvc
    to: hand_built
    wiring:
      type: listed
      synapses: [[0, 0, 1], [1, 0, 1],              # source, target, weight: cell A
                 [2, 1, 1], [3, 1, 1], [4, 1, 2]]   # cell S
  at_random: {from: bvc, to: place, afferents: 4, weight: 1}
phases:                      # each phase ends with a probe; a phase of duration 0 is only a probe
  - {name: small, duration: 600}
  - {name: wide, duration: 0, set: {arena.width: 1.22}}
  - {name: tall, duration: 0, set: {arena.height: 1.22}}
  - {name: large, duration: 0, set: {arena: {width: 1.22, height: 1.22}}}
  - {name: barrier, duration: 0, set: {arena: {width: 1.22, height: 1.22, walls: [[0.61, 0, 0.61, 0.8]]}}}
record:
  path: 0.05
  bvc_rate: false
  place_rate: false
  chosen_bvc_map: true
  hand_built_spikes: true
  maps: {count: 1, bin: 0.0203}   # 30 bins per 0.61 m, so that no wall intersects a bin
