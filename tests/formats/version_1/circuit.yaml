# A small circuit with every kind of stored state: traces, scales, filtered spikes, thresholds and rate-map sums.
arena: {type: loop, length: 1}
motion: {type: run, speed: 0.2, speed_sd: 0.05}
populations:
  ta: {type: grid, size: 31}
  ca3: {type: place, size: 41, noise: 0.01}
  ca1: {type: pyramidal, size: 7}
  sub: {type: pyramidal, size: 5, inhibition: {type: threshold, relative: 0.5, bin: 0.1}}
projections:
  schaffer: {from: ca3, to: ca1, afferents: 20, rule: {type: plateau_td, anneal_after: 1}}
  temporoammonic: {from: ta, to: ca1, onto: tuft, afferents: 15, rule: dendritic_prediction}
  output: {from: ca3, to: sub, afferents: 10, spike_tau: 0.02, rule: hebb}
phases:
  - {name: learn, duration: 20}
  - {name: lesion, duration: 5, set: {projections.schaffer.gain: 0.5, motion: {type: walk}}}
  - {name: relearn, duration: 10}
  - {name: retain, duration: 20}
record:
  every: 2
  cells: 4
  maps: {count: 2, bin: 0.2}
  epochs: {bin: 0.2}
  schaffer_weight: true
  ca1_spikes: true
  ca1_rate_map: true
