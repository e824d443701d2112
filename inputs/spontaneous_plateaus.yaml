# Place fields arise where entorhinal and CA3 input coincide (Bittner et al. 2015; the rule is Milstein et al. 2021).
# No plateau is imposed here. Each CA1 cell has random inputs, too weak to make it fire. Where its tuft and its soma
# are both driven, a plateau may start, and induces a field just before that position. With the temporoammonic pathway
# silenced, as in the first phase, there are no plateaus and no fields.
seed: 1
dt: 0.01
arena: {type: loop, length: 1.87}
motion: {type: run, speed: 0.25, speed_sd: 0.03}
populations:
  ta:  {type: grid, size: 500}
  ca3: {type: place, size: 400, layout: even, width: 0.15, reach: 6}
  ca1:
    type: pyramidal
    size: 200
    inhibition: {type: threshold, value: 1.3}
    plateau:
      gate: conjunction
      threshold: 1                     # both drives must exceed it
      interval: 0.12                   # about one tick per theta cycle
      probability: 0.02
      duration: 0.3
projections:
  # The soma's drive is about 1 +- 0.1 before learning, and the tuft's about 0.7 +- 0.2.
  schaffer: {from: ca3, to: ca1, afferents: 200, weight: 1, gain: 0.024867, rule: btsp}
  temporoammonic: {from: ta, to: ca1, onto: tuft, afferents: 20, gain: 4}
phases:
  - {name: ta_silenced, duration: 75, set: {projections.temporoammonic.gain: 0}}
  - {name: intact, duration: 225}
record:
  every: 0.12
  ta_rate: false
  ca3_rate: false
  ca1_soma_drive: true
  ca1_tuft_drive: true
  ca1_rate_map: true
  epochs: {by_lap: true, bin: 0.02}
  maps: {bin: 0.01}
