#include "cells/boundary_kernel.h"

#include "ammon/numerics.h"
#include "base/vector.h"

constexpr int VECTOR_COUNT = RAY_LANE_COUNT / VECTOR_WIDTH;

static inline float compute_inner_product(const float *a, const float *b, int count) {
  FloatVector partial_sums[VECTOR_COUNT] = {};
  for (int k = 0; k < count;)
    for (int v = 0; v < VECTOR_COUNT; v++, k += VECTOR_WIDTH)
      partial_sums[v] += load_vector(a + k, VECTOR_WIDTH) * load_vector(b + k, VECTOR_WIDTH);
  Float4 quarters[4];
  memcpy(quarters, partial_sums, sizeof quarters);
  Float4 sum = (quarters[0] + quarters[2]) + (quarters[1] + quarters[3]);
  return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

void ISA_NAME(sum_rays)(RaySums sums, int first, int stride, int cell_count, float *rate) {
  const float *angular_weights = sums.angular_weights;
  for (int i = first; i < cell_count; i += stride, angular_weights += sums.ray_span) {
    float sum = compute_inner_product(angular_weights, sums.radial_weights + sums.first_ray[i], sums.ray_span);
    rate[i] = ammon_audible(sum < 1 ? sum : 1);
  }
}
