# Competitive learning finds the clusters in its input (Rumelhart and Zipser 1986).
# Four cells compete for noisy copies of four patterns. Only the winner learns, so each cell becomes selective for one
# pattern, and its weights converge to that pattern. For the Hebb rule:
#   --set 'projections.synapses.rule={type: hebb, eta: 5}' --set 'projections.synapses.weight=[0, 1]'
seed: 1
dt: 0.01                     # s; one pattern per step
populations:
  input:
    type: patterns
    size: 32
    order: random
    flip: 0.05               # the probability that a bit is inverted
    rates:
      - [1,1,1,1,1,1,1,1, 0,0,0,0,0,0,0,0, 0,0,0,0,0,0,0,0, 0,0,0,0,0,0,0,0]
      - [0,0,0,0,0,0,0,0, 1,1,1,1,1,1,1,1, 0,0,0,0,0,0,0,0, 0,0,0,0,0,0,0,0]
      - [0,0,0,0,0,0,0,0, 0,0,0,0,0,0,0,0, 1,1,1,1,1,1,1,1, 0,0,0,0,0,0,0,0]
      - [0,0,0,0,0,0,0,0, 0,0,0,0,0,0,0,0, 0,0,0,0,0,0,0,0, 1,1,1,1,1,1,1,1]
  output: {type: pyramidal, size: 4, tau: 0, inhibition: {type: k_winners, k: 1}}
projections:
  synapses:
    from: input
    to: output
    wiring: full
    weight: [0.5, 1]         # large, so that an untrained cell has a higher drive than a trained one
    rule: {type: instar, eta: 5}   # each update reduces the winner's distance to the pattern by 5%
phases:
  - {name: train, duration: 20}              # 2000 patterns
  - {name: test, duration: 10, learn: false} # 1000 new patterns
record:
  every: 0.01
  maps: {count: 0}
  synapses_weight: {every: 0.5}
