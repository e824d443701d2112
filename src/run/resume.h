// Finds the state of the run that writes an output path, and continues it if it is unfinished.
#ifndef AMMON_RESUME_H
#define AMMON_RESUME_H

#include "run/simulation.h"

// Collective. *simulation is nullptr on entry, and again after an error or if the run is finished.
[[nodiscard]] PetscErrorCode resume_output(AmmonContext *context, const char *output_path,
                                           AmmonSimulation **simulation);

#endif
