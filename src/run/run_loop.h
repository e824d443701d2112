// Runs a simulation against the wall clock: when to take a checkpoint, and when to stop.
#ifndef AMMON_RUN_LOOP_H
#define AMMON_RUN_LOOP_H

#include "run/simulation.h"

// As ammon_run.
[[nodiscard]] PetscErrorCode run_until_stopped(AmmonSimulation *simulation, const AmmonRunOptions *options,
                                               bool *finished);

#endif
