arena: {type: loop, length: 1}
motion: {type: run, speed: 0.2, speed_sd: 0.05, speed_tau: 1, direction: forward, ends: turn, start: []}
populations:
  ta:
    type: grid
    size: 31
    spacing: [0.3, 1.22]
    modules: 5
    orientation: [0, 1.0472]
    floor: 0
    centres: []
    peak: 1
    theta_depth: 0
    noise: 0
    noise_tau: 0.1
    silenced: 0
    spike_rate: 20
  ca3: {type: place, size: 41, noise: 0.01, width: 0.08, reach: 2, through_walls: false, precession: 0, layout: random, margin: 0,
    centres: [], peak: 1, theta_depth: 0, noise_tau: 0.1, silenced: 0, spike_rate: 20}
  ca1:
    type: pyramidal
    size: 7
    tau: 0.02
    peak: 1
    theta_depth: 0
    noise: 0
    noise_tau: 0.1
    silenced: 0
    spike_rate: 20
    inhibition: {type: threshold, value: 0, relative: 0, bin: 0.02, settle: 0.2}
    tuft_coupling: 0
    plateau: {gate: auto, interval: auto, threshold: auto, probability: 0.25, duration: auto, rate: 0, imposed: []}
  sub:
    type: pyramidal
    size: 5
    inhibition: {type: threshold, relative: 0.5, bin: 0.1, value: 0, settle: 0.2}
    tau: 0.02
    peak: 1
    theta_depth: 0
    noise: 0
    noise_tau: 0.1
    silenced: 0
    spike_rate: 20
    tuft_coupling: 0
    plateau: {gate: auto, interval: auto, threshold: auto, probability: 0.25, duration: auto, rate: 0, imposed: []}
projections:
  schaffer:
    from: ca3
    to: ca1
    afferents: 20
    rule: {type: plateau_td, anneal_after: 1, horizon: auto, discount: auto, eta: 0.4, eps: auto, teacher_weight: auto, ta: tuft,
      normalise: true, anneal: delayed, anneal_floor: 0.1}
    onto: soma
    wiring: {type: random}
    weight: auto
    plastic: true
    learn_every: 0
    gain: 1
    pooling: sum
    silenced: 0
    feedforward_inhibition: auto
    spike_tau: 0
    delayed: false
    turnover: 0
  temporoammonic:
    from: ta
    to: ca1
    onto: tuft
    afferents: 15
    rule: {type: dendritic_prediction, eta: 0.2, eps: 0, tonic: true, anneal: delayed, anneal_after: 150, anneal_floor: 0.1}
    wiring: {type: random}
    weight: auto
    plastic: true
    learn_every: 0
    gain: 1
    pooling: sum
    silenced: 0
    feedforward_inhibition: auto
    spike_tau: 0
    delayed: false
    turnover: 0
  output:
    from: ca3
    to: sub
    afferents: 10
    spike_tau: 0.02
    rule: {type: hebb, eta: 0.1, max_weight: auto}
    onto: soma
    wiring: {type: random}
    weight: auto
    plastic: true
    learn_every: 0
    gain: 1
    pooling: sum
    silenced: 0
    feedforward_inhibition: auto
    delayed: false
    turnover: 0
phases:
- {name: learn, duration: 20, learn: true, reset: false, path: '', set: {}}
- name: lesion
  duration: 5
  set:
    projections.schaffer.gain: 0.5
    motion: {type: walk}
  learn: true
  reset: false
  path:
- {name: relearn, duration: 10, learn: true, reset: false, path: '', set: {}}
- {name: retain, duration: 20, learn: true, reset: false, path: '', set: {}}
record:
  every: 2
  cells: 4
  maps: {count: 2, bin: 0.2, headings: 1, settle: 0.2}
  epochs: {bin: 0.2, every: auto, by_lap: false, headings: 1}
  schaffer_weight: true
  ca1_spikes: true
  ca1_rate_map: true
  path: auto
seed: 1
dt: 0.01
theta: 8
window: 32
start_from:
checkpoint: {every: 1800, keep_state: true}
sweep: {}
