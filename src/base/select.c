#include "base/select.h"

#include <string.h>

#include "ammon/numerics.h"

// Branchless partition of values[low..high). Moves the values above `pivot` (or equal to it, if `includes_equal`) to
// the front, and returns the index after the last of them.
static inline int partition_descending(float *values, int low, int high, float pivot, bool includes_equal) {
  for (int i = low; i < high; i++) {
    float value = values[i];
    values[i] = values[low];
    values[low] = value;
    low += includes_equal ? !(value < pivot) : value > pivot;
  }
  return low;
}

// Quickselect, with the median of three as the pivot.
float select_largest(float *values, int count, int selected_count) {
  for (int low = 0, high = count;;) {
    float a = values[low], b = values[low + (high - low) / 2], c = values[high - 1];
    float pivot = fmaxf(fminf(a, b), fminf(fmaxf(a, b), c));
    int greater_count = partition_descending(values, low, high, pivot, false);
    if (greater_count >= selected_count) {
      high = greater_count;
      continue;
    }
    low = partition_descending(values, greater_count, high, pivot, true);
    if (low >= selected_count) return pivot;
  }
}

// Returns a lower bound on the `selected_count`-th largest value, from the maxima of 4 * `selected_count` groups.
AMMON_VECTORIZED static float find_lower_bound(const float *values, int count, int selected_count,
                                               float *restrict maxima) {
  int group_count = selected_count < count / 4 ? 4 * selected_count : count;
  memcpy(maxima, values, (size_t)group_count * sizeof(float));
  for (int first = group_count; first <= count - group_count; first += group_count)
    for (int g = 0; g < group_count; g++) maxima[g] = values[first + g] > maxima[g] ? values[first + g] : maxima[g];
  return select_largest(maxima, group_count, selected_count);
}

static int copy_at_least(const float *values, int count, float threshold, float *restrict output) {
  int output_count = 0;
  for (int n = 0; n < count; n++)
    if (!(values[n] < threshold)) output[output_count++] = values[n];
  return output_count;
}

float find_kth_largest(const float *values, int count, int selected_count, float *buffer) {
  float threshold = find_lower_bound(values, count, selected_count, buffer);
  return select_largest(buffer, copy_at_least(values, count, threshold, buffer), selected_count);
}
