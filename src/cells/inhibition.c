#include "cells/inhibition.h"

AMMON_VECTORIZED static void subtract_and_divide(const float *drive, int count, float threshold, float divisor,
                                                 float *restrict input) {
  for (int i = 0; i < count; i++) {
    float excess = drive[i] - threshold;
    input[i] = (excess > 0 ? excess : 0) / divisor;
  }
}

void apply_threshold(const float *drive, int count, float threshold, float divisor, float *input) {
  subtract_and_divide(drive, count, threshold, divisor, input);
}
