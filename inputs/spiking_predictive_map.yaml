# The predictive map is learned from spikes as well as from rates (Stachenfeld et al. 2017; the rule is after Lee 2020).
# CA3 cells fire Poisson spikes, at 20 Hz at the centres of their fields. CA1 receives only these spikes, through a
# synaptic filter, for its drive, its teacher and the rates of the previous tick. Probes use the underlying rates.
seed: 1
dt: 0.01
arena: {type: box, width: 1, height: 1}
motion: {type: forage, speed: 0.2}
populations:
  ta:  {type: grid, size: 1000}
  ca3: {type: place, size: 2000, width: 0.08, spike_rate: 20}
  ca1: {type: pyramidal, size: 64}
projections:
  schaffer:
    from: ca3
    to: ca1
    afferents: 200
    spike_tau: 0.02                    # s; at 0 the rates are transmitted
    rule: {type: plateau_td, horizon: 1}
  temporoammonic: {from: ta, to: ca1, onto: tuft, afferents: 300, rule: dendritic_prediction}
phases:
  - {name: learn, duration: 1800}
record:
  path: 0.1
  ta_rate: false
  ca3_cell: 64
  ca3_spikes: true
