// Prepares what the plateau gate and the rules read at a tick: the drives, averaged and gated as the population asks.
#ifndef AMMON_TICK_H
#define AMMON_TICK_H

#include "network/network.h"

// Call it at a tick, once imposed plateaus have started and before any rule learns.
void tick_prepare(Population *population, int t, const AmmonMoment *moment);

#endif
