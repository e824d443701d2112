// The target's side of a projection: received rates are transmitted and learned from. `t` indexes the window.
#ifndef AMMON_PROJECTION_H
#define AMMON_PROJECTION_H

#include "network/network.h"

typedef struct {
  int compartment;  // ONTO_SOMA or ONTO_TUFT
  bool is_mean;     // the drive of the mean rates that a tick reads
  const int *mask;  // if not nullptr, the drive is needed only where this is not 0, and is finite elsewhere
} DriveRequest;

// Sums the drives of a population's inputs at step t, in the order of their names. Returns whether all totals are
// within MAX_DRIVE.
[[nodiscard]] bool sum_drives(Population *population, DriveRequest request, int t, float *total);

// Collective.
void projection_apply_rule(Projection *projection, int t, const AmmonMoment *moment);

#endif
