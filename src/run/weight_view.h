// The matrices that ammon_get_matrix returns. Where a rule keeps a scale per target, multiplying it into the stored
// weights would change later rounding, so the caller gets a scaled copy, and only its changes are written back.
// A layout whose rows are targets gives a transposed copy.
#ifndef AMMON_WEIGHT_VIEW_H
#define AMMON_WEIGHT_VIEW_H

#include "synapses/synapses.h"

typedef struct {
  AmmonSynapses *synapses;
  Mat copy;
  bool is_open;  // it was returned after the latest step
} WeightView;

typedef struct {
  WeightView *items;
  int count;
} WeightViews;

[[nodiscard]] PetscErrorCode weight_views_open(WeightViews *views, AmmonSynapses *synapses, Mat *matrix);

// Call it before the weights are next used.
[[nodiscard]] PetscErrorCode weight_views_commit(WeightViews *views);
[[nodiscard]] PetscErrorCode weight_views_destroy(WeightViews *views);

#endif
