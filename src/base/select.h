#ifndef AMMON_SELECT_H
#define AMMON_SELECT_H

// Reorders `values` so that the largest `selected_count` (1..count) come first, and returns the minimum of those.
float select_largest(float *values, int count, int selected_count);

// The result of select_largest, without changing `values`. `buffer` has capacity for `count`.
float find_kth_largest(const float *values, int count, int selected_count, float *buffer);

#endif
