# One plateau induces a place field, and later ones translocate it (Bittner et al. 2017; Milstein et al. 2021).
# A mouse runs on a belt of 187 cm while plateaus of 300 ms are imposed on silent CA1 cells. Each field
# peaks before the position of its plateau, and is wider at a higher speed:  --set motion.speed=0.4
#   cell 0: no plateau            cell 2: one at 120 cm, then one at 45 cm
#   cell 1: one at 120 cm         cell 3: one at 120 cm, then three at 45 cm
seed: 1
dt: 0.01
arena: {type: loop, length: 1.87}
motion: {type: run, speed: 0.25}       # a lap takes 7.48 s
populations:
  ca3: {type: place, size: 200, layout: even, width: 0.15, reach: 6}
  ca1:
    type: pyramidal
    size: 4
    inhibition: {type: threshold, value: 1}      # cancels the drive of the initial weights
    plateau:
      gate: never                      # only the imposed plateaus occur
      duration: 0.3
      imposed:
        - {cells: [1, 2, 3], lap: 2, position: 1.2}
        - {cells: [2, 3], lap: 6, position: 0.45}
        - {cells: [3], lap: 9, position: 0.45}
        - {cells: [3], lap: 12, position: 0.45}
projections:
  # The CA3 rates sum to 40.21 everywhere, so with this gain the drive is the mean weight of the active inputs.
  schaffer: {from: ca3, to: ca1, wiring: full, weight: 1, gain: 0.024867, rule: btsp}
phases:
  - {name: induce, duration: 37.4}     # laps 0 to 4
  - {name: move, duration: 74.8}       # laps 5 to 14
record:
  every: 0.1
  ca3_rate: false
  schaffer_weight: true
  ca1_rate_map: true
  epochs: {by_lap: true, bin: 0.01}
  maps: {bin: 0.01}
