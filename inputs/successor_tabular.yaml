# The successor matrix of a ring of states, learned by the dendritic rule of Lee (2020) in its simplest form:
# one cell per state, one move per step, and a plateau at every step. The result contains the learned matrix,
# schaffer_successor, and the exact one, schaffer_successor_exact.
seed: 1
dt: 1                        # one move
arena: {type: ring, states: 20, forward: 0.8}
motion: hop
populations:
  ta:  {type: one_hot, size: 20}
  ca3: {type: one_hot, size: 20}
  ca1: {type: pyramidal, size: 20, tau: 0, plateau: {gate: always, interval: 1}}
projections:
  schaffer:
    from: ca3
    to: ca1
    wiring: full
    weight: 0                # with teacher_weight, the identity
    rule:
      type: plateau_td
      discount: 0.9
      normalise: false
      teacher_weight: 1
      eps: 0
      ta: tuft               # `tied` computes the next state's value from the Schaffer weights
      eta: 0.2
      anneal: harmonic       # eta / (1 + step / 4000): 200 steps per state
      anneal_after: 4000
      anneal_floor: 0
  temporoammonic:            # for the fixed form: wiring: one_to_one, rule: fixed
    from: ta
    to: ca1
    onto: tuft
    wiring: full
    feedforward_inhibition: 0
    rule: {type: dendritic_prediction, eta: 0.5, tonic: false, anneal: none}
phases:
  - {name: learn, duration: 200000}
record: {every: 100}
