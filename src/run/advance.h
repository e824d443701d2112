// Takes the animal and the network through the phases, one window at a time. All functions are collective.
#ifndef AMMON_ADVANCE_H
#define AMMON_ADVANCE_H

#include "run/simulation.h"

// Gives the animal and the network the phase's configuration, and changes no state.
void simulation_set_phase(AmmonSimulation *simulation, const Phase *phase);

// Also does what the phase requests at its start.
void simulation_begin_phase(AmmonSimulation *simulation, const Phase *phase);

// Takes windows up to `end_step`, but at most `window_count`; every population's rates are then up to date. Snapshots
// are taken just before the run leaves their step or phase, so a checkpoint always precedes them, and a cancelled one
// is still due.
[[nodiscard]] PetscErrorCode simulation_advance(AmmonSimulation *simulation, int64_t end_step, int64_t window_count,
                                                CancelCallback cancel);

AmmonProgress simulation_get_progress(const AmmonSimulation *simulation);

#endif
