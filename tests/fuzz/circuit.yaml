# A small network with one of nearly everything, for the fuzzer to alter.
arena: {type: box, width: 1, walls: [[0.5, 0, 0.5, 0.3]], landmarks: [[0, 0], [1, 1]]}
motion: {type: route, waypoints: [[0.1, 0.5], [0.9, 0.5], [0.9, 0.9]], speed: 3}
populations:
  ta: {type: grid, size: 9, noise: 0.1}
  walls: {type: boundary, size: 5, rays: 32}
  cues: {type: landmark, size: 4}
  ca3: {type: place, size: 12, width: 0.3, layout: even}
  ca1: {type: pyramidal, size: 6, inhibition: {type: k_winners, k: 1, clusters: 2}, plateau: {interval: 0.05}}
projections:
  schaffer: {from: ca3, to: ca1, afferents: 4, rule: plateau_td, spike_tau: 0.02}
  perforant: {from: ta, to: ca1, onto: tuft, afferents: 3, rule: dendritic_prediction}
  boundary: {from: walls, to: ca1, wiring: full, rule: btsp}
  recurrent: {from: ca1, to: ca1, afferents: 2, rule: hebb, gain: 0.1}
phases:
  - {name: learn, duration: 0.2}
  - {name: test, duration: 0.2, set: {motion: {type: forage}, projections.recurrent.turnover: 0.5}}
record: {ca1_rate_map: true}
