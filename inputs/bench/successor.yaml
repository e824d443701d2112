# Successor features of 1,000 place cells (3% active), fully connected. Every cell learns at every step.
arena: {type: box, width: 2}
motion: {type: forage, speed: 0.15}
populations:
  ca3: {type: place, size: 1000, width: 0.2, reach: 1}
  ca1: {type: pyramidal, size: 1000, tau: 0, plateau: {gate: always, interval: 0.01}}
projections:
  schaffer:
    from: ca3
    to: ca1
    wiring: full
    rule: {type: plateau_td, horizon: 1, trace_tau: 0, ta: tied, eta: 0.1, eps: 1, anneal: none}
phases:
  - {name: learn, duration: 200}
checkpoint: {keep_state: false}
record: {cells: 0}
