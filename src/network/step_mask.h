// Sets of the steps of one window.
#ifndef AMMON_STEP_MASK_H
#define AMMON_STEP_MASK_H

#include "config/config.h"

// A bit for each step, and one for the step after the window.
typedef uint64_t StepMask;
static_assert(2 * MAX_WINDOW_LENGTH <= 64);

// NOLINTNEXTLINE(clang-analyzer-core.BitwiseShift): t is a step of the window, so it is not negative
static inline bool has_step(StepMask steps, int t) { return steps >> t & 1; }
static inline int count_steps(StepMask steps) { return __builtin_popcountll(steps); }

// The steps first..end-1, for first < end.
static inline StepMask mask_step_range(int first, int end) { return UINT64_MAX >> (64 - (end - first)) << first; }

// The index of step t among `steps`.
static inline int count_steps_before(StepMask steps, int t) { return count_steps(steps & (((StepMask)1 << t) - 1)); }

// The steps among first_step..first_step+count-1 that are multiples of `period`.
static inline StepMask mask_periodic_steps(int64_t period, int64_t first_step, int count) {
  StepMask steps = 0;
  for (int64_t t = (period - first_step % period) % period; t < count; t += period) steps |= (StepMask)1 << t;
  return steps;
}

#endif
