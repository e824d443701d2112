# rat_scale.yaml with CA3 computed from entorhinal input: its cells compete, and excite each other after 50 ms.
arena: {type: box, width: 2}
motion: {type: forage, speed: 0.2}
populations:
  ec:  {type: grid, size: 110000, modules: 0, floor: 0.5}
  ta:  {type: grid, size: 250000}
  ca3: {type: pyramidal, size: 250000, inhibition: {type: k_winners, share: 0.02}}
  ca1: {type: pyramidal, size: 400000}
projections:
  perforant: {from: ec, to: ca3, wiring: common_phase, afferents: 100}
  recurrent: {from: ca3, to: ca3, afferents: 1000, weight: [0, 0.01], delay: 0.05}
  schaffer: {from: ca3, to: ca1, afferents: 2000, rule: plateau_td}
  temporoammonic: {from: ta, to: ca1, onto: tuft, afferents: 500, rule: dendritic_prediction}
phases:
  - {name: learn, duration: 1800}
checkpoint: {keep_state: false}
record: {ec_rate: false, ta_rate: false, maps: {count: 0}}
