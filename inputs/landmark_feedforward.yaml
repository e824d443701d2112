# Place fields without learning, as a match to stored distances of landmarks (after Zipser 1986).
# Each place cell is wired to the landmark cells that fire at one position, and fires when most of them do. Its field
# is anchored to the cues and not to the arena: when they are rotated or translated, it moves with them.
seed: 1
arena:
  type: cylinder
  diameter: 1
  landmarks: [[1.1, 0.5], [0.2, 1.0], [0.1, 0.1]]   # outside the arena
motion: still
populations:
  sensory: {type: landmark, size: 900, distance: [0, 1.2], width: 0.1, directional: 0}
  place: {type: pyramidal, size: 100, inhibition: {type: threshold, value: 0.8}}   # two of three cues give less drive
projections:
  view: {from: sensory, to: place, wiring: common_phase, afferents: 30}   # equal weights that sum to 1
phases:                      # each phase has duration 0 and is only a probe
  - {name: standard, duration: 0}
  - name: rotated            # 90 degrees anticlockwise about the centre
    duration: 0
    set: {arena.landmarks: [[0.5, 1.1], [0, 0.2], [0.9, 0.1]]}
  - name: shifted            # 0.2 m to the east
    duration: 0
    set: {arena.landmarks: [[1.3, 0.5], [0.4, 1.0], [0.3, 0.1]]}
record:
  maps: {count: 1, bin: 0.02}
