# The predictive map in an open field (Stachenfeld et al. 2017; the rule is after Lee 2020).
# The animal forages with no preferred direction, so fields widen and do not shift. To add a barrier:
#   --set 'arena.walls=[[0.5, 0, 0.5, 0.7]]'
seed: 1
dt: 0.01
arena: {type: box, width: 1, height: 1}
motion: {type: forage, speed: 0.2}
populations:
  ta:  {type: grid, size: 1000}
  ca3: {type: place, size: 2000, width: 0.08}
  ca1: {type: pyramidal, size: 2000}
projections:
  schaffer: {from: ca3, to: ca1, afferents: 200, rule: {type: plateau_td, horizon: 1}}
  temporoammonic: {from: ta, to: ca1, onto: tuft, afferents: 300, rule: {type: dendritic_prediction}}
phases:
  - {name: learn, duration: 1800}
