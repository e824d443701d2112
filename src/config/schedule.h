// The order in which populations take their steps.
#ifndef AMMON_SCHEDULE_H
#define AMMON_SCHEDULE_H

#include "config/schema.h"

// A group is the populations of one loop, or a single population. Its members are consecutive in `order`, and in turn
// take segments of a window. Groups take the whole window in turn.
typedef struct {
  int *order;              // population indices: sources before their targets, except where a projection feeds back
  int *positions;          // [population]: its index in `order`
  int *groups;             // [population]: the lowest population index of its group
  int *segment_lengths;    // [population]: the shortest delay, in steps, that feeds back between members of its group
  int *calibration_order;  // as `order`, but independent of the lengths of the delays
} UpdateSchedule;

// Returns nullptr, or else a projection of a loop that has no delay.
const ProjectionSpec *schedule_create(UpdateSchedule *schedule, AmmonPool *pool, int population_count,
                                      const ProjectionSpec *projections, int projection_count);

// Whether the source takes its steps after the target, or is the target.
static inline bool is_feedback(const UpdateSchedule *schedule, const ProjectionSpec *spec) {
  return schedule->positions[spec->source_index] >= schedule->positions[spec->target_index];
}

// The most steps that one message of the projection can span.
static inline int get_message_length(const UpdateSchedule *schedule, const ProjectionSpec *spec) {
  if (schedule->groups[spec->source_index] != schedule->groups[spec->target_index]) return MAX_LANE_COUNT;
  return spec->source_index == spec->target_index ? PetscMin(spec->delay_steps, MAX_LANE_COUNT)
                                                  : schedule->segment_lengths[spec->target_index];
}

#endif
