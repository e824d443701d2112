#include "parallel/load_balancer.h"

#include <float.h>

LoadBalancer load_balancer_create(AmmonPool *pool, int rank_count) {
  LoadBalancer balancer = {rank_count, AMMON_NEW(pool, double, rank_count), AMMON_NEW(pool, double, rank_count)};
  for (int rank = 0; rank < rank_count; rank++) balancer.shares[rank] = 1.0 / rank_count;
  return balancer;
}

// share += gain (mean_time - time) / (max_time rank_count). Dividing by max_time bounds the effect of one stall.
void load_balancer_update(LoadBalancer *balancer) {
  constexpr double gain = 0.5;
  int rank_count = balancer->rank_count;
  double mean_time = 0, max_time = DBL_MIN, share_sum = 0;
  for (int rank = 0; rank < rank_count; rank++) {
    mean_time += balancer->busy_times[rank] / rank_count;
    max_time = fmax(max_time, balancer->busy_times[rank]);
  }
  for (int rank = 0; rank < rank_count; rank++) {
    double change = gain * (mean_time - balancer->busy_times[rank]) / (max_time * rank_count);
    share_sum += balancer->shares[rank] = fmax(0, balancer->shares[rank] + change);
  }
  for (int rank = 0; rank < rank_count; rank++) balancer->shares[rank] /= share_sum;
}

// The cumulative share is rounded, so that the errors do not add up.
void load_balancer_split(const LoadBalancer *balancer, size_t item_count, size_t max_count, size_t *counts) {
  double cumulative_share = 0;
  size_t start = 0;
  for (int rank = 0; rank < balancer->rank_count; start += counts[rank++]) {
    cumulative_share += balancer->shares[rank];
    size_t later_capacity = PetscMin(item_count, max_count * (size_t)(balancer->rank_count - 1 - rank));
    size_t end = (size_t)llround(cumulative_share * (double)item_count);
    counts[rank] = PetscMin(PetscMax(end, item_count - later_capacity) - start, max_count);
  }
}
