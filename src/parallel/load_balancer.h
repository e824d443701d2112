// Splits rounds of similar items over the ranks so that they finish together, by feedback from their measured times.
#ifndef AMMON_LOAD_BALANCER_H
#define AMMON_LOAD_BALANCER_H

#include "base/context.h"

typedef struct {
  int rank_count;
  double *shares;      // [rank], the same on all ranks; their sum is 1
  double *busy_times;  // [rank], s; the caller gathers them
} LoadBalancer;

// The shares are equal at first.
LoadBalancer load_balancer_create(AmmonPool *pool, int rank_count);

// Moves shares from the ranks whose busy_times exceed the mean to the others.
void load_balancer_update(LoadBalancer *balancer);

// Gives each rank at most `max_count` of `item_count` items, in `counts`. There must be room for all.
void load_balancer_split(const LoadBalancer *balancer, size_t item_count, size_t max_count, size_t *counts);

#endif
