// Draws a projection's synapses at the start, and redraws their weights at turnover.
#ifndef AMMON_WEIGHTS_H
#define AMMON_WEIGHTS_H

#include "network/network.h"

// Collective.
[[nodiscard]] PetscErrorCode network_build_synapses(Network *network);

// Redraws the fraction `turnover` of the weights. The phase's name keys the draws.
void apply_turnover(Projection *projection, const char *phase_name);

#endif
