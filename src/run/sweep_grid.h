// The runs of a sweep: every combination of the values that the `sweep` section lists. An input without one has one
// run.
#ifndef AMMON_SWEEP_GRID_H
#define AMMON_SWEEP_GRID_H

#include "run/simulation.h"

constexpr int MAX_RUN_COUNT = 100'000;

typedef struct {
  const AmmonInput *input;
  Node *axes;  // a map from each swept path to the list of its values
  int run_count;
  int defaults_version;  // the format version whose defaults apply
} SweepGrid;

[[nodiscard]] PetscErrorCode sweep_grid_read(AmmonPool *pool, const AmmonInput *input, SweepGrid *grid);

// The last axis varies fastest.
const Node *sweep_grid_get_value(const SweepGrid *grid, int axis_index, int run_index);

// A run is named by its values, as in "seed=3_horizon=0.5.nc", so that a sweep can be extended later.
const char *sweep_grid_get_file_name(AmmonPool *pool, const SweepGrid *grid, int run_index);

// Collective. Validates one run, passes it to `visit` unless that is nullptr, and destroys it, also after an error.
typedef PetscErrorCode VisitRun(void *data, AmmonSimulation *simulation, int run_index);
[[nodiscard]] PetscErrorCode sweep_grid_visit_run(const SweepGrid *grid, int run_index, VisitRun *visit, void *data);

// The same for every run.
[[nodiscard]] PetscErrorCode sweep_grid_visit_all(const SweepGrid *grid, VisitRun *visit, void *data);

#endif
