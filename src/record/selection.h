// Which cells of a population are recorded.
#ifndef AMMON_SELECTION_H
#define AMMON_SELECTION_H

#include "record/recorder.h"

enum : int { SPACING_JITTERED, SPACING_EVEN };

// Ascending global indices: those in `indices`, or one from each of `count` equal blocks of `size` cells.
typedef struct {
  int count, size, spacing;
  const int *indices;
} CellList;

// The distinct teachers, in a source of `source_size` cells, of the cells in `targets`.
CellList list_teachers(AmmonPool *pool, CellList targets, int source_size);

// Selects this rank's part of `list`, and declares the axis `name` with the cells' indices.
CellSelection select_cells(Recorder *recorder, CellList list, const Population *population, const char *name);

#endif
