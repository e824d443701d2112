// The inner product of a boundary cell's angular and radial weights.
#ifndef AMMON_BOUNDARY_KERNEL_H
#define AMMON_BOUNDARY_KERNEL_H

#include "base/cpu_features.h"

constexpr int RAY_LANE_COUNT = 16;  // partial sums; this fixes the order of additions on every instruction set

typedef struct {
  const float *angular_weights;  // [cell][ray_span], for the cells that are summed
  const float *radial_weights;   // [ray]
  const int *first_ray;          // [local cell]
  int ray_span;                  // a multiple of RAY_LANE_COUNT
} RaySums;

// Writes rate[i] for i = first, first + stride, ... below cell_count.
typedef void SumRays(RaySums sums, int first, int stride, int cell_count, float *rate);
ISA_DECLARE(SumRays, sum_rays);

#endif
