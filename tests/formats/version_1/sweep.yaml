arena: {type: ring, states: 5}
motion: hop
populations:
  ca3: {type: one_hot, size: 5}
  ca1: {type: pyramidal, size: 5}
projections:
  schaffer: {from: ca3, to: ca1, wiring: full, rule: {type: plateau_td, ta: tied}}
phases: [{name: learn, duration: 10}]
record: {cells: 0, ca1_cell: all, maps: {count: 0}, schaffer_weight: true}
sweep: {seed: [1, 2]}
