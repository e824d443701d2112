// Whether a run fits the job's memory. Both functions are collective.
#ifndef AMMON_RESOURCES_H
#define AMMON_RESOURCES_H

#include "config/phase_config.h"

// The bytes that every rank can use: the minimum of its part of the node, of SLURM's allocation and of its address
// space.
double get_available_memory(AmmonContext *context);

// Rejects a network that exceeds `available_bytes` a rank or PETSc's indices, and names a rank count that would fit.
[[nodiscard]] PetscErrorCode check_memory_limit(AmmonContext *context, const PhaseConfig *config,
                                                double recording_bytes, int rank_count, double available_bytes);

// "12.5 MB"
const char *format_bytes(AmmonPool *pool, double bytes);

#endif
