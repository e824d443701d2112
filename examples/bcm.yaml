# BCM makes each cell selective: of 4 equally likely patterns it comes to answer one, at a rate of 4.
# It needs the plug-in that bcm.c builds.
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
  cortex: {type: pyramidal, size: 11, tau: 0}
projections:
  input: {from: senses, to: cortex, wiring: full, weight: [0.2, 0.6], rule: {type: bcm, eta: 0.02, tau: 2}}
phases:
  - {name: learn, duration: 1500}
record: {input_weight: {every: 50}, input_threshold: true}
