// Transmits one step, and applies the pending update in the same pass.
#include "base/vector.h"
#include "synapses/source_major/kernels.h"

constexpr int GROUP_SIZE = DOUBLE_VECTOR_WIDTH;  // synapses

// The flags are constants in each caller, so no branch on them remains.
typedef struct {
  bool updates_weights, sums_drives, sums_power;
  bool is_dense;  // most groups have consecutive targets
  int prefetch_distance;
  AmmonSpread clamp;
  double pending_rate;
  float rate;
  const double *post;
  float *drives, *power;
} RowArguments;

[[gnu::always_inline]] static inline void step_synapse(RowArguments row, double *weight, int target) {
  if (row.updates_weights) *weight = clamp_weight(*weight + row.post[target] * row.pending_rate, row.clamp);
  if (row.sums_drives) row.drives[target] += (float)*weight * row.rate;
  if (row.sums_power) row.power[target] += row.rate * row.rate;
}

// values[targets[g]] += terms[g]
[[gnu::always_inline]] static inline void add_to_targets(float *values, const ptrdiff_t *targets, bool are_consecutive,
                                                         HalfFloatVector terms) {
  HalfFloatVector sums = {};
  if (are_consecutive) {
    memcpy(&sums, values + *targets, sizeof sums);
    sums += terms;
    memcpy(values + *targets, &sums, sizeof sums);
    return;
  }
  for (int g = 0; g < GROUP_SIZE; g++) sums[g] = values[targets[g]];
  sums += terms;
  for (int g = 0; g < GROUP_SIZE; g++) values[targets[g]] = sums[g];
}

// The arithmetic of step_synapse on a group. If its targets are consecutive, they begin at `first_target`.
[[gnu::always_inline]] static inline void step_group(RowArguments row, RowSpan span, bool are_consecutive,
                                                     ptrdiff_t first_target) {
  ptrdiff_t targets[GROUP_SIZE] = {first_target};
  for (int g = 0; !are_consecutive && g < GROUP_SIZE; g++) targets[g] = span.targets[g];
  DoubleVector weights, post = {};
  memcpy(&weights, span.weights, sizeof weights);
  if (row.updates_weights) {
    if (are_consecutive) memcpy(&post, row.post + *targets, sizeof post);
    for (int g = 0; !are_consecutive && g < GROUP_SIZE; g++) post[g] = row.post[targets[g]];
    weights = clamp_vector(weights + post * row.pending_rate, row.clamp.low, row.clamp.high);
    memcpy(span.weights, &weights, sizeof weights);
  }
  if (row.sums_drives)
    add_to_targets(row.drives, targets, are_consecutive, __builtin_convertvector(weights, HalfFloatVector) * row.rate);
  if (row.sums_power) add_to_targets(row.power, targets, are_consecutive, row.rate * row.rate - (HalfFloatVector){});
}

// Stops at the first gap in the targets. They ascend, so the last of a range shows whether it has one. No
// address depends on a loaded target.
[[gnu::always_inline]] static inline RowSpan step_consecutive_groups(RowArguments row, RowSpan span, int end_target) {
  ptrdiff_t first_target = *span.targets, k = 0;
  ptrdiff_t length = PetscMin(span.targets_end - span.targets, end_target - first_target);
  bool has_gap = span.targets[length - 1] >= first_target + length;
  for (; k + GROUP_SIZE <= length; k += GROUP_SIZE) {
    if (has_gap && span.targets[k + GROUP_SIZE - 1] >= first_target + k + GROUP_SIZE) break;
    if (has_gap) __builtin_prefetch(span.targets + k + span.prefetch_offset);
    __builtin_prefetch(span.weights + k + span.prefetch_offset);
    step_group(row, skip_synapses(span, (int)k), true, first_target + k);
  }
  return skip_synapses(span, (int)k);
}

[[gnu::always_inline]] static inline void step_row(RowCursor *row, Entries entries, int end_target,
                                                   RowArguments arguments, bool updates_weights, bool sums_drives) {
  arguments.updates_weights = updates_weights;
  arguments.sums_drives = sums_drives;
  arguments.sums_power &= sums_drives;
  arguments.rate = row->rate;
  arguments.pending_rate = row->pending_rate;
  RowSpan span = begin_row(row, entries, arguments.prefetch_distance);
  for (; !arguments.is_dense && has_group(span, LINE_SIZE, end_target); span = skip_synapses(span, LINE_SIZE)) {
    prefetch_later_row(span);
    for (int g = 0; g < LINE_SIZE; g += GROUP_SIZE) step_group(arguments, skip_synapses(span, g), false, 0);
  }
  for (; has_group(span, GROUP_SIZE, end_target); span = skip_synapses(span, GROUP_SIZE)) {
    if (arguments.is_dense) span = step_consecutive_groups(arguments, span, end_target);
    if (arguments.is_dense && !has_group(span, GROUP_SIZE, end_target)) break;
    prefetch_later_row(span);
    step_group(arguments, span, false, 0);
  }
  for (; has_group(span, 1, end_target); span = skip_synapses(span, 1))
    step_synapse(arguments, span.weights, *span.targets);
  end_row(row, entries, span);
}

[[gnu::always_inline]] static inline void step_rows(const SourceMajor *storage, int row_count, int end_target,
                                                    const DriveBuffer *buffer, bool is_dense, bool sums_power) {
  Entries entries = storage->entries;
  RowArguments arguments = {.sums_power = sums_power,
                            .is_dense = is_dense,
                            .prefetch_distance = get_prefetch_distance(storage),
                            .clamp = storage->pending_update.clamp,
                            .post = storage->pending_update.post,
                            .drives = buffer->drives,
                            .power = buffer->power};
  for (RowCursor *row = storage->rows, *end = row + row_count; row < end; row++)
    if (row->pending_rate == 0)
      step_row(row, entries, end_target, arguments, false, true);
    else if (row->rate == 0)
      step_row(row, entries, end_target, arguments, true, false);
    else
      step_row(row, entries, end_target, arguments, true, true);
}

void ISA_NAME(step_tile)(const SourceMajor *storage, int row_count, int end_target, const DriveBuffer *buffer) {
  if (buffer->power)
    step_rows(storage, row_count, end_target, buffer, false, true);
  else if (get_density(storage) > 0.95)
    step_rows(storage, row_count, end_target, buffer, true, false);
  else
    step_rows(storage, row_count, end_target, buffer, false, false);
}
