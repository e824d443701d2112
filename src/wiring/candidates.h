// Finds the few sources that can be among the `count` highest rates at each target's centre.
#ifndef AMMON_CANDIDATES_H
#define AMMON_CANDIDATES_H

#include "cells/stage.h"

typedef struct {
  const int *sources;  // ascending; nullptr if all sources are candidates
  int count;
} Candidates;

// Returns the candidates of each target, allocated in the source's pool. The source's type must have `fire_selected`.
Candidates *find_candidates(Stage *source, int count, const double *centre_x, const double *centre_y, int target_count);

#endif
