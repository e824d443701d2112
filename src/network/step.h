// The time step. The path is known in advance, so each population in turn takes a whole window of steps.
#ifndef AMMON_STEP_H
#define AMMON_STEP_H

#include "network/network.h"

// Collective. The caller advances network->step.
void network_run_window(Network *network, const Window *window);

#endif
