// A k-d tree over the targets. Each node keeps the candidates of its parent whose upper bound in its region reaches the
// `count`-th largest lower bound, so each level costs in proportion to the count of sources or of synapses.
#include "wiring/candidates.h"

#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "base/context.h"
#include "base/select.h"

typedef struct {
  AmmonPoint centre;
  int index;
} TargetCentre;

typedef struct {
  Stage *source;
  int selected_count;
  float *bounds, *buffer;  // [source]: scratch
  Candidates *candidates;
} CandidateSearch;

static int compare_x(const void *a, const void *b) {
  double difference = ((const TargetCentre *)a)->centre.x - ((const TargetCentre *)b)->centre.x;
  return (difference > 0) - (difference < 0);
}

static int compare_y(const void *a, const void *b) {
  double difference = ((const TargetCentre *)a)->centre.y - ((const TargetCentre *)b)->centre.y;
  return (difference > 0) - (difference < 0);
}

static Candidates filter_candidates(const CandidateSearch *search, Candidates parent, AmmonPoint centre, double radius,
                                    int *sources) {
  constexpr float tolerance = 2 * AMMON_SILENT;  // for the rounding of the bounds
  AmmonCells *cells = &search->source->cells;
  const AmmonCellType *type = search->source->type;
  AmmonMoment moment = {.pose.position = centre, .probing = true, .steady = true};
  type->select(cells, parent.sources, parent.count);
  type->fire_selected(cells, &moment, -radius, search->bounds);
  float threshold = find_kth_largest(search->bounds, parent.count, search->selected_count, search->buffer) - tolerance;
  if (radius > 0) type->fire_selected(cells, &moment, radius, search->bounds);

  // Ties go to the lower index, so a source that is silent in the whole region matters only among the first ones.
  int kept_count = threshold > 0 ? 0 : search->selected_count, count = kept_count;
  memcpy(sources, parent.sources, (size_t)kept_count * sizeof *sources);
  for (int first = kept_count; first < parent.count; first += 32)
    for (uint32_t mask = mask_greater_than(search->bounds + first, parent.count - first, fmaxf(0, threshold)); mask;)
      sources[count++] = parent.sources[first + pop_lowest_bit(&mask)];
  return (Candidates){sources, count};
}

static void search_region(const CandidateSearch *search, TargetCentre *targets, int target_count, Candidates parent) {
  AmmonPool *pool = search->source->cells.pool, *scratch = context_create_scratch(pool->context);
  AmmonPoint low = targets->centre, high = low;
  for (const TargetCentre *target = targets; target < targets + target_count; target++) {
    low = (AmmonPoint){fmin(low.x, target->centre.x), fmin(low.y, target->centre.y)};
    high = (AmmonPoint){fmax(high.x, target->centre.x), fmax(high.y, target->centre.y)};
  }
  AmmonPoint size = ammon_subtract_points(high, low);
  Candidates candidates =
      filter_candidates(search, parent, ammon_add_scaled(low, size, 0.5), ammon_get_length(size) / 2,
                        pool_reserve(scratch, (size_t)parent.count, sizeof(int)));

  if (target_count > 1) {
    qsort(targets, (size_t)target_count, sizeof *targets, size.x > size.y ? compare_x : compare_y);
    search_region(search, targets, target_count / 2, candidates);
    search_region(search, targets + target_count / 2, target_count - target_count / 2, candidates);
  } else if (candidates.count <= 2 * search->selected_count + 64) {  // more are ties, and would take too much memory
    int *sources = AMMON_NEW(pool, int, candidates.count);
    search->candidates[targets->index] =
        (Candidates){memcpy(sources, candidates.sources, (size_t)candidates.count * sizeof(int)), candidates.count};
  }
  pool_destroy(scratch);
}

Candidates *find_candidates(Stage *source, int count, const double *centre_x, const double *centre_y,
                            int target_count) {
  AmmonPool *scratch = context_create_scratch(source->cells.context);
  int source_count = source->cells.block.size, *sources = AMMON_NEW(scratch, int, source_count);
  TargetCentre *targets = AMMON_NEW(scratch, TargetCentre, target_count);
  for (int j = 0; j < source_count; j++) sources[j] = j;
  for (int i = 0; i < target_count; i++) targets[i] = (TargetCentre){{centre_x[i], centre_y[i]}, i};
  CandidateSearch search = {source, count, AMMON_NEW(scratch, float, source_count),
                            AMMON_NEW(scratch, float, source_count),
                            AMMON_NEW(source->cells.pool, Candidates, target_count)};
  if (target_count) search_region(&search, targets, target_count, (Candidates){sources, source_count});
  pool_destroy(scratch);
  return search.candidates;
}
