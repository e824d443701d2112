// Shared by the cells that follow a landmark. Cell j follows landmark j mod L, of the L in the top-level arena.
#ifndef AMMON_LANDMARKS_H
#define AMMON_LANDMARKS_H

#include "ammon/cell.h"

static inline void require_landmarks(const AmmonCells *cells, AmmonVerdict *verdict) {
  if (!cells->arena->landmark_count) ammon_refuse(verdict, "type", "these cells need `landmarks` in the arena");
}

static inline int get_landmark_index(const AmmonCells *cells, int local_index) {
  return (cells->block.first + local_index) % cells->arena->landmark_count;
}

static inline bool is_landmark_present(const AmmonArena *arena, int landmark_index) {
  return landmark_index < arena->landmark_count && arena->landmarks[landmark_index].is_present;
}

#endif
