// Runs a sweep. A run is skipped if its result exists and was made from the same input.
#ifndef AMMON_SWEEP_H
#define AMMON_SWEEP_H

#include "ammon.h"

// As ammon_sweep.
[[nodiscard]] PetscErrorCode run_sweep(const AmmonInput *input, const AmmonSweepOptions *options, bool *finished);

#endif
