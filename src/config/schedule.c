#include "config/schedule.h"

#include "base/context.h"

typedef struct {
  UpdateSchedule *schedule;
  int population_count;
  const ProjectionSpec *projections, *projections_end;
  int *ancestor_counts;  // [population]: equal within a group, and larger in every group that it projects to
} Scheduler;

// Warshall's transitive closure. Two populations are in one group if each is an ancestor of the other.
static void find_groups(const Scheduler *scheduler, AmmonPool *scratch) {
  int count = scheduler->population_count;
  bool (*has_ancestor)[count + 1] = ammon_alloc(scratch, (size_t)count, sizeof *has_ancestor);
  for (int n = 0; n < count; n++) has_ancestor[n][n] = true;
  for (const ProjectionSpec *spec = scheduler->projections; spec < scheduler->projections_end; spec++)
    has_ancestor[spec->target_index][spec->source_index] = true;
  for (int via = 0; via < count; via++)
    for (int n = 0; n < count; n++)
      for (int m = 0, end = has_ancestor[n][via] ? count : 0; m < end; m++) has_ancestor[n][m] |= has_ancestor[via][m];
  for (int n = 0; n < count; n++)
    for (int m = count - 1; m >= 0; m--) {
      scheduler->ancestor_counts[n] += has_ancestor[n][m];
      if (has_ancestor[n][m] && has_ancestor[m][n]) scheduler->schedule->groups[n] = m;
    }
}

static bool is_scheduled(const Scheduler *scheduler, int index) { return scheduler->schedule->positions[index] >= 0; }

// The projection with the shortest delay among those that would feed back if `index` came next; or nullptr.
static const ProjectionSpec *find_shortest_feedback(const Scheduler *scheduler, int index) {
  const ProjectionSpec *shortest = nullptr;
  for (const ProjectionSpec *spec = scheduler->projections; spec < scheduler->projections_end; spec++)
    if (spec->target_index == index && spec->source_index != index && !is_scheduled(scheduler, spec->source_index) &&
        (!shortest || spec->delay_steps < shortest->delay_steps))
      shortest = spec;
  return shortest;
}

static int find_next_group(const Scheduler *scheduler) {
  const int *groups = scheduler->schedule->groups, *counts = scheduler->ancestor_counts;
  int group = -1;
  for (int n = 0; n < scheduler->population_count; n++)
    if (!is_scheduled(scheduler, n) &&
        (group < 0 || counts[n] < counts[group] || (counts[n] == counts[group] && groups[n] < group)))
      group = groups[n];
  return group;
}

// Every unscheduled member of the group has an undelayed input from another, so following those ends on a loop.
static const ProjectionSpec *find_undelayed_loop(const Scheduler *scheduler, int index) {
  for (int n = 0; n < scheduler->population_count; n++) index = find_shortest_feedback(scheduler, index)->source_index;
  return find_shortest_feedback(scheduler, index);
}

// Within a group, the member with the longest feedback delay comes next, which maximises the segment length. Delays
// count as at most `delay_limit` steps.
static const ProjectionSpec *sort_populations(const Scheduler *scheduler, int delay_limit, int *order) {
  UpdateSchedule *schedule = scheduler->schedule;
  for (int n = 0; n < scheduler->population_count; n++) {
    schedule->positions[n] = -1;
    schedule->segment_lengths[n] = MAX_LANE_COUNT;
  }
  for (int position = 0; position < scheduler->population_count; position++) {
    int group = find_next_group(scheduler), next_index = -1, max_delay = -1;
    for (int n = 0; n < scheduler->population_count; n++) {
      if (is_scheduled(scheduler, n) || schedule->groups[n] != group) continue;
      const ProjectionSpec *feedback = find_shortest_feedback(scheduler, n);
      int delay = feedback ? PetscMin(feedback->delay_steps, delay_limit) : delay_limit;
      if (delay <= max_delay) continue;
      max_delay = delay;
      next_index = n;
    }
    if (max_delay == 0) return find_undelayed_loop(scheduler, next_index);
    order[position] = next_index;
    schedule->positions[next_index] = position;
    for (int n = 0; n < scheduler->population_count; n++)
      if (schedule->groups[n] == group && max_delay < schedule->segment_lengths[n])
        schedule->segment_lengths[n] = max_delay;
  }
  return nullptr;
}

const ProjectionSpec *schedule_create(UpdateSchedule *schedule, AmmonPool *pool, int population_count,
                                      const ProjectionSpec *projections, int projection_count) {
  int **arrays[] = {&schedule->order, &schedule->positions, &schedule->groups, &schedule->segment_lengths,
                    &schedule->calibration_order};
  for (size_t n = 0; n < sizeof arrays / sizeof *arrays; n++)
    *arrays[n] = AMMON_NEW(pool, int, population_count);
  AmmonPool *scratch = context_create_scratch(pool->context);
  Scheduler scheduler = {schedule, population_count, projections, projections + projection_count,
                         AMMON_NEW(scratch, int, population_count)};
  find_groups(&scheduler, scratch);
  const ProjectionSpec *undelayed_loop = sort_populations(&scheduler, 1, schedule->calibration_order);
  if (!undelayed_loop) sort_populations(&scheduler, MAX_LANE_COUNT, schedule->order);
  pool_destroy(scratch);
  return undelayed_loop;
}
