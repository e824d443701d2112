// The first draws of many cells at one step. They equal those of each cell's own AmmonRandom, but overlap in the CPU.
#ifndef AMMON_RANDOM_H
#define AMMON_RANDOM_H

#include "ammon/numerics.h"

constexpr int MAX_DRAW_COUNT = 256;

// values[n] = ammon_normal of the cell first_cell + n.
void draw_normals(AmmonStream stream, int64_t first_cell, int count, int64_t step, double *values);

// values[n] = ammon_uniform of the cell first_cell + offsets[n].
void draw_uniforms(AmmonStream stream, int64_t first_cell, const int *offsets, int count, int64_t step, double *values);

// ammon_poisson, given its first ammon_uniform, for a mean of at most MAX_EXACT_POISSON_MEAN.
constexpr double MAX_EXACT_POISSON_MEAN = 500;  // beyond it, exp(-mean) underflows
int invert_poisson(double uniform, double mean);

#endif
