# The whole circuit: entorhinal input forms CA3's place fields, and CA1 learns their predictive map.
# No field is predefined. Grid cells (Solstad et al. 2006) and boundary vector cells (Hartley et al. 2000) drive CA3
# cells, which compete, and whose recurrent synapses strengthen between coactive cells. At plateaus, each CA1 cell
# then learns the future rate of one CA3 cell (Stachenfeld et al. 2017; the rule is after Lee 2020).
seed: 1
dt: 0.01
arena: {type: box, width: 1, height: 1}
motion: {type: forage, speed: 0.2}
populations:
  grid: {type: grid, size: 1000, spacing: [0.28, 0.73], modules: 0, floor: -0.5}
  boundary: {type: boundary, size: 280, rays: 120}
  ta:  {type: grid, size: 1000}
  ca3: {type: pyramidal, size: 2000, tau: 0, inhibition: {type: k_winners, k: 140}}
  ca1: {type: pyramidal, size: 64}
projections:
  # Each CA3 cell has a random centre, and its afferents are the entorhinal cells with the highest rates there.
  from_grid: {from: grid, to: ca3, wiring: common_phase, afferents: 50}
  from_boundary: {from: boundary, to: ca3, wiring: common_phase, afferents: 12, gain: 1.5}
  recurrent:
    {from: ca3, to: ca3, afferents: 100, weight: [0, 0.05], gain: 0.4, rule: instar, learn_every: 0.1, plastic: false}
  schaffer: {from: ca3, to: ca1, afferents: 200, rule: {type: plateau_td, horizon: 1}}
  temporoammonic: {from: ta, to: ca1, onto: tuft, afferents: 300, rule: dendritic_prediction}
phases:
  - name: explore                      # CA3 learns first, so that CA1 has stationary fields to predict
    duration: 300
    set:
      projections.recurrent.plastic: true
      projections.schaffer.plastic: false
      populations.ca1.plateau.gate: never
  - {name: learn, duration: 1800}
  # Probes of each pathway's contribution to CA3's fields.
  - {name: no_grid, duration: 0, set: {projections.from_grid.gain: 0}}
  - {name: no_boundary, duration: 0, set: {projections.from_boundary.gain: 0}}
  - {name: no_recurrence, duration: 0, set: {projections.recurrent.gain: 0}}
  - name: degraded                     # 90% of the entorhinal cells are silenced
    duration: 0
    set: {populations.grid.silenced: 0.9, populations.boundary.silenced: 0.9}
  - name: degraded_no_recurrence
    duration: 0
    set: {populations.grid.silenced: 0.9, populations.boundary.silenced: 0.9, projections.recurrent.gain: 0}
record:
  grid_cell: 16
  boundary_cell: 16
  ta_rate: false
  ca3_cell: all
  ca3_rate: {cells: 64}
  grid_map: true
  boundary_map: true
  ca3_rate_map: true                   # the fields along the simulated path, which define the true map
  epochs: {bin: 0.025}
  maps: {count: 5, settle: 0.1}
