// For kernels whose vector lanes are consecutive steps.
#ifndef AMMON_LANES_H
#define AMMON_LANES_H

#include "base/vector.h"
#include "synapses/synapses.h"

constexpr int MAX_VECTOR_COUNT = MAX_LANE_COUNT / VECTOR_WIDTH;
constexpr int LANE_MULTIPLE = VECTOR_WIDTH > 8 ? VECTOR_WIDTH : 8;

typedef int IntVector [[gnu::vector_size(sizeof(FloatVector))]];

// A value for each lane. Every function takes the padded lane count, which must be a constant for its loops to unroll.
typedef struct {
  FloatVector vectors[MAX_VECTOR_COUNT];
} Lanes;

// Calls function(arguments..., padded lane count).
#define CALL_WITH_PADDED_LANES(lane_count, function, ...)                 \
  ((lane_count) <= 4                          ? function(__VA_ARGS__, 4)  \
   : (lane_count) <= 8                        ? function(__VA_ARGS__, 8)  \
   : (lane_count) <= 16                       ? function(__VA_ARGS__, 16) \
   : (lane_count) <= 24 && LANE_MULTIPLE == 8 ? function(__VA_ARGS__, 24) \
                                              : function(__VA_ARGS__, 32))

// All bits are set in the first `lane_count` lanes.
[[gnu::always_inline]] static inline Lanes make_lane_mask(int lane_count) {
  int bits[MAX_LANE_COUNT];
  for (int lane = 0; lane < MAX_LANE_COUNT; lane++) bits[lane] = -(lane < lane_count);
  Lanes mask;
  memcpy(&mask, bits, sizeof mask);
  return mask;
}

[[gnu::always_inline]] static inline Lanes load_lanes(const float *values, int padded_count) {
  Lanes lanes = {};
  for (ptrdiff_t v = 0; v * VECTOR_WIDTH < padded_count; v++)
    lanes.vectors[v] = load_vector(values + v * VECTOR_WIDTH, padded_count);
  return lanes;
}

// Zeroes the padding, where a message has cell indices: as floats they are subnormal, and slow.
[[gnu::always_inline]] static inline Lanes load_rates(const float *rates, const Lanes *mask, int padded_count) {
  Lanes lanes = load_lanes(rates, padded_count);
  for (ptrdiff_t v = 0; v * VECTOR_WIDTH < padded_count; v++)
    if (v * VECTOR_WIDTH >= padded_count - LANE_MULTIPLE)
      lanes.vectors[v] = (FloatVector)((IntVector)lanes.vectors[v] & (IntVector)mask->vectors[v]);
  return lanes;
}

[[gnu::always_inline]] static inline void store_lanes(float *values, Lanes lanes, int padded_count) {
  for (ptrdiff_t v = 0; v * VECTOR_WIDTH < padded_count; v++)
    store_vector(values + v * VECTOR_WIDTH, padded_count, lanes.vectors[v]);
}

// sums + weight * rates
[[gnu::always_inline]] static inline Lanes add_weighted_lanes(Lanes sums, FloatVector weight, Lanes rates,
                                                              int padded_count) {
  for (ptrdiff_t v = 0; v * VECTOR_WIDTH < padded_count; v++) sums.vectors[v] += weight * rates.vectors[v];
  return sums;
}

// 4 x 4 floats. The shuffles are explicit, since GCC would move single elements through integer registers.
[[gnu::always_inline]] static inline void transpose_block(const float *input, ptrdiff_t input_stride, float *output,
                                                          ptrdiff_t output_stride) {
  Float4 rows[4];
  for (int n = 0; n < 4; n++) memcpy(&rows[n], input + n * input_stride, sizeof(Float4));
  Float4 low_01 = __builtin_shufflevector(rows[0], rows[1], 0, 4, 1, 5);
  Float4 low_23 = __builtin_shufflevector(rows[2], rows[3], 0, 4, 1, 5);
  Float4 high_01 = __builtin_shufflevector(rows[0], rows[1], 2, 6, 3, 7);
  Float4 high_23 = __builtin_shufflevector(rows[2], rows[3], 2, 6, 3, 7);
  Float4 columns[] = {
      __builtin_shufflevector(low_01, low_23, 0, 1, 4, 5), __builtin_shufflevector(low_01, low_23, 2, 3, 6, 7),
      __builtin_shufflevector(high_01, high_23, 0, 1, 4, 5), __builtin_shufflevector(high_01, high_23, 2, 3, 6, 7)};
  for (int n = 0; n < 4; n++) memcpy(output + n * output_stride, &columns[n], sizeof(Float4));
}

// Moves lane_sums[column][lane] to drives[lane][column] in 4 x 4 blocks, and zeroes lane_sums.
[[gnu::always_inline]] static inline void transpose_lanes(float *lane_sums, ptrdiff_t column_count, int lane_count,
                                                          ptrdiff_t padded_count, float *drives, ptrdiff_t stride) {
  for (ptrdiff_t line = 0; line < column_count; line += 16) {  // so that stores fill one cache line after another
    ptrdiff_t end = PetscMin(line + 16, column_count);
    for (ptrdiff_t lane = 0; lane < lane_count; lane += 4)
      for (ptrdiff_t i = line; i < end; i += 4)
        transpose_block(lane_sums + i * padded_count + lane, padded_count, drives + lane * stride + i, stride);
    memset(lane_sums + line * padded_count, 0, (size_t)((end - line) * padded_count) * sizeof *lane_sums);
  }
}

#endif
