// Stores to indexed addresses.
#ifndef AMMON_SCATTER_H
#define AMMON_SCATTER_H

// output[indices[n]] = values[n], or 1 if that is nullptr. A load that follows such a store waits for its address, so
// groups are loaded first.
[[gnu::always_inline]] static inline void scatter_floats(const float *values, const int *indices, int count,
                                                         float *output) {
  constexpr int group_size = 8;
  int n = 0;
  for (; n + group_size <= count; n += group_size) {
    int group_indices[group_size];
    float group_values[group_size];
    for (int g = 0; g < group_size; g++) {
      group_indices[g] = indices[n + g];
      group_values[g] = values ? values[n + g] : 1;
    }
    for (int g = 0; g < group_size; g++) output[group_indices[g]] = group_values[g];
  }
  for (; n < count; n++) output[indices[n]] = values ? values[n] : 1;
}

#endif
