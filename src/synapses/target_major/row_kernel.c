#include "synapses/lanes.h"
#include "synapses/target_major/storage.h"

// The sum of a row is a chain of dependent additions, so the elements of a vector are different rows.
constexpr int GROUP_SIZE = 4;

[[gnu::always_inline]] static inline Float4 gather_rates(const float *rates, ptrdiff_t stride, const int *sources) {
  return (Float4){rates[sources[0] * stride], rates[sources[1] * stride], rates[sources[2] * stride],
                  rates[sources[3] * stride]};
}

[[gnu::always_inline]] static inline void sum_row_group(const TargetMajor *storage, const int *rows,
                                                        const int *next_rows, const float *rates, ptrdiff_t stride,
                                                        const DriveBuffer *buffer) {
  const int *sources = storage->sources;
  const double *weights = storage->weights;
  ptrdiff_t starts[GROUP_SIZE], next_starts[GROUP_SIZE];
  int common_count = INT_MAX;
  for (int g = 0; g < GROUP_SIZE; g++) {
    starts[g] = storage->row_starts[rows[g]];
    next_starts[g] = storage->row_starts[next_rows[g]];
    common_count = PetscMin(common_count, storage->base.afferent_counts[rows[g]] / 4 * 4);
  }
  Float4 drives = {}, power = {};
  for (ptrdiff_t k = 0; k < common_count; k += 4) {
    float row_weights[GROUP_SIZE][4], column_weights[4][GROUP_SIZE];
    for (int g = 0; g < GROUP_SIZE; g++) {
      if (g % 2 == k / 4 % 2) __builtin_prefetch(weights + next_starts[g] + k);
      for (int n = 0; n < 4; n++) row_weights[g][n] = (float)weights[starts[g] + k + n];
    }
    __builtin_prefetch(sources + next_starts[k / 4 % 4] + k);
    transpose_block(*row_weights, 4, *column_weights, GROUP_SIZE);
    for (int n = 0; n < 4; n++) {
      int column_sources[GROUP_SIZE];
      for (int g = 0; g < GROUP_SIZE; g++) column_sources[g] = sources[starts[g] + k + n];
      Float4 inputs = gather_rates(rates, stride, column_sources), column;
      memcpy(&column, column_weights[n], sizeof column);
      drives += column * inputs;
      power += inputs * inputs;
    }
  }
  for (int g = 0; g < GROUP_SIZE; g++) {
    float drive = drives[g], row_power = power[g];
    for (ptrdiff_t k = starts[g] + common_count; k < storage->row_starts[rows[g] + 1]; k++) {
      float input = rates[sources[k] * stride];
      drive += (float)weights[k] * input;
      row_power += input * input;
    }
    buffer->drives[rows[g]] = drive;
    if (buffer->power) buffer->power[rows[g]] = row_power;
  }
}

void ISA_NAME(sum_rows)(const TargetMajor *storage, int row_count, AmmonActivity pre, const DriveBuffer *buffer) {
  for (const int *rows = storage->rows; rows < storage->rows + row_count; rows += GROUP_SIZE)
    if (pre.stride == 1)
      sum_row_group(storage, rows, rows + GROUP_SIZE, pre.rate, 1, buffer);
    else
      sum_row_group(storage, rows, rows + GROUP_SIZE, pre.rate, pre.stride, buffer);
}

[[gnu::always_inline]] static inline void update_row(const TargetMajor *storage, const int *row, double post,
                                                     const float *rates, ptrdiff_t stride, AmmonSpread clamp) {
  ptrdiff_t k = storage->row_starts[*row], end = storage->row_starts[*row + 1];
  ptrdiff_t prefetch_offset = storage->row_starts[row[1]] - k;
  const int *sources = storage->sources;
  double *weights = storage->weights;
  for (; k + DOUBLE_VECTOR_WIDTH <= end; k += DOUBLE_VECTOR_WIDTH) {
    __builtin_prefetch(weights + k + prefetch_offset);
    __builtin_prefetch(sources + k + prefetch_offset);
    HalfFloatVector inputs = {};
    for (int n = 0; n < DOUBLE_VECTOR_WIDTH; n++) inputs[n] = rates[sources[k + n] * stride];
    DoubleVector w;
    memcpy(&w, weights + k, sizeof w);
    w = clamp_vector(w + post * __builtin_convertvector(inputs, DoubleVector), clamp.low, clamp.high);
    memcpy(weights + k, &w, sizeof w);
  }
  for (; k < end; k++) weights[k] = clamp_weight(weights[k] + post * rates[sources[k] * stride], clamp);
}

void ISA_NAME(update_rows)(const TargetMajor *storage, int row_count, const double *post, AmmonActivity pre,
                           AmmonSpread clamp) {
  for (const int *row = storage->rows; row < storage->rows + row_count; row++)
    if (pre.stride == 1)
      update_row(storage, row, post[*row], pre.rate, 1, clamp);
    else
      update_row(storage, row, post[*row], pre.rate, pre.stride, clamp);
}

// The padding lanes hold other rates, and their sums are not read.
[[gnu::always_inline]] static inline void sum_lanes(const TargetMajor *storage, AmmonActivity pre, int lane_count,
                                                    const DriveBuffer *buffer, int padded_count) {
  constexpr int tile_width = 16;
  float lane_sums[tile_width * MAX_LANE_COUNT] = {};
  for (int first = 0; first < storage->base.target_count; first += tile_width) {
    int count = PetscMin(tile_width, storage->base.target_count - first);
    for (ptrdiff_t n = 0; n < count; n++) {
      Lanes sums = {};
      for (int k = storage->row_starts[first + n]; k < storage->row_starts[first + n + 1]; k++)
        sums = add_weighted_lanes(sums, (float)storage->weights[k] - (FloatVector){},
                                  load_lanes(pre.rate + (ptrdiff_t)storage->sources[k] * pre.stride, padded_count),
                                  padded_count);
      store_lanes(lane_sums + n * padded_count, sums, padded_count);
    }
    transpose_lanes(lane_sums, count, lane_count, padded_count, buffer->drives + first, buffer->stride);
  }
}

void ISA_NAME(sum_row_lanes)(const TargetMajor *storage, AmmonActivity pre, int lane_count, const DriveBuffer *buffer) {
  CALL_WITH_PADDED_LANES(lane_count, sum_lanes, storage, pre, lane_count, buffer);
}
