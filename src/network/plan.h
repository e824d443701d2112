// Determines, before a window, its length and what must be computed at which of its steps.
#ifndef AMMON_PLAN_H
#define AMMON_PLAN_H

#include "network/network.h"

// The best length, at most `max_length`, for the window that starts at network->step.
int plan_window_length(const Network *network, int64_t max_length);

// Sets the step masks of every population and projection.
void plan_window(Network *network, const Window *window);

#endif
