// The memory and disk space that a run takes, in bytes, from its configuration alone.
#ifndef AMMON_ESTIMATES_H
#define AMMON_ESTIMATES_H

#include "config/phase_config.h"

static inline double count_synapses(const PhaseConfig *config, const ProjectionSpec *spec) {
  return spec->mean_afferent_count * config->populations[spec->target_index].size;
}

// The synapse count of the largest projection, on the rank with the most targets.
double estimate_max_local_synapses(const PhaseConfig *config, int rank_count);

// `recording_bytes` is the total over all ranks.
double estimate_rank_memory(const PhaseConfig *config, double recording_bytes, int rank_count);

double estimate_checkpoint_bytes(const PhaseConfig *config);

#endif
