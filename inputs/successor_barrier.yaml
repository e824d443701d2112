# A predictive map learns a barrier from movement alone (Stachenfeld et al. 2017).
# The animal moves among 10 x 10 states, which a wall with one opening divides into two rooms. The learned matrix,
# schaffer_successor, gives three results: fields do not cross the wall; the second eigenvector separates the rooms;
# and when the reward moves, the value V = M R is correct immediately, with no retraining.
# For the grid with no wall, whose eigenvectors are cosine lattices:  --set 'arena.walls=[]'
seed: 1
dt: 1                                  # one move
arena:
  type: grid
  width: 10
  height: 10
  walls: [[4.5, -0.5, 4.5, 6.5]]       # between columns 4 and 5, along rows 0 to 6
motion: hop
populations:
  ta:  {type: one_hot, size: 100}
  ca3: {type: one_hot, size: 100}
  ca1: {type: pyramidal, size: 100, tau: 0, plateau: {gate: always, interval: 1}}
projections:                           # the tabular rule of successor_tabular.yaml
  schaffer:
    from: ca3
    to: ca1
    wiring: full
    weight: 0
    rule:
      {type: plateau_td, discount: 0.9, normalise: false, teacher_weight: 1, eps: 0,
       eta: 0.2, anneal: harmonic, anneal_after: 20000, anneal_floor: 0}
  temporoammonic:
    from: ta
    to: ca1
    onto: tuft
    wiring: full
    feedforward_inhibition: 0
    rule: {type: dendritic_prediction, eta: 0.5, tonic: false, anneal: none}
phases:
  - {name: learn, duration: 2000000}
record: {every: 1000, ta_rate: false, ca3_rate: false}
