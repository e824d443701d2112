populations:
  senses:
    type: patterns
    size: 8
    order: random
    rates:
    - [1, 1, 0, 0, 0, 0, 0, 0]
    - [0, 0, 1, 1, 0, 0, 0, 0]
    - [0, 0, 0, 0, 1, 1, 0, 0]
    - [0, 0, 0, 0, 0, 0, 1, 1]
    hold: 0
    flip: 0
    peak: 1
    theta_depth: 0
    noise: 0
    noise_tau: 0.1
    silenced: 0
    spike_rate: 20
  cortex:
    type: pyramidal
    size: 11
    tau: 0
    peak: 1
    theta_depth: 0
    noise: 0
    noise_tau: 0.1
    silenced: 0
    spike_rate: 20
    inhibition: {type: threshold, value: 0, relative: 0, bin: 0.02, settle: 0.2}
    tuft_coupling: 0
    plateau: {gate: auto, interval: auto, threshold: auto, probability: 0.25, duration: auto, rate: 0, imposed: []}
projections:
  input:
    from: senses
    to: cortex
    wiring: {type: full}
    weight: [0.2, 0.6]
    rule: {type: bcm, eta: 0.02, tau: 2}
    onto: soma
    afferents: auto
    plastic: true
    learn_every: 0
    gain: 1
    pooling: sum
    silenced: 0
    feedforward_inhibition: auto
    spike_tau: 0
    delayed: false
    turnover: 0
phases:
- {name: learn, duration: 10, learn: true, reset: false, path: '', set: {}}
record:
  input_weight: {every: 50, cells: auto}
  input_threshold: true
  cells: 3
  senses_cell: 0
  every: 0.5
  path: auto
  maps: {count: 11, bin: auto, headings: 1, settle: 0.2}
  epochs: {every: auto, by_lap: false, bin: auto, headings: 1}
seed: 1
dt: 0.01
theta: 8
window: 32
start_from:
arena: {type: none}
motion: {type: still, heading: 0, start: []}
checkpoint: {every: 1800, keep_state: true}
sweep: {}
