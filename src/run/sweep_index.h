// DIRECTORY/sweep.yaml, which lists the swept keys and the files of all sweeps into a directory.
#ifndef AMMON_SWEEP_INDEX_H
#define AMMON_SWEEP_INDEX_H

#include "run/sweep_grid.h"

// Rejects a directory whose sweep.yaml is no index, or that of other keys or another input. Otherwise makes `grid`
// continue the earlier sweeps there, with their spelling of each value and the defaults of their format version.
[[nodiscard]] PetscErrorCode sweep_index_adopt(AmmonPool *pool, const char *directory, SweepGrid *grid);

// Adds the grid's values to the index.
[[nodiscard]] PetscErrorCode sweep_index_update(const char *directory, const SweepGrid *grid);

#endif
