// Estimates a run's wall time from counts of work, without building the network.
#ifndef AMMON_TIME_ESTIMATE_H
#define AMMON_TIME_ESTIMATE_H

#include "run/simulation.h"

typedef struct {
  double time;            // s, on the given rank count
  int useful_rank_count;  // the power of two beyond which twice the ranks save under a quarter of the time
  bool is_upper_bound;    // a reward can end a trial early
} TimeEstimate;

// Not collective. It runs a sample of each input population for 0.2 s in all.
TimeEstimate estimate_run_time(const AmmonSimulation *simulation, int rank_count, double output_bytes);

#endif
