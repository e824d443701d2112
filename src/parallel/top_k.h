// The (k+1)-th largest drive of each cluster of a population. It does not depend on the rank count.
#ifndef AMMON_TOP_K_H
#define AMMON_TOP_K_H

#include "ammon/type.h"

typedef struct TopK TopK;

typedef struct {
  int begin, end;              // this rank's part of the cluster, in local indices
  float threshold, max_drive;  // the (k+1)-th largest drive of the whole cluster, and the largest
} ClusterThreshold;

TopK *top_k_create(AmmonPool *pool, AmmonBlock block, int cluster_count);

// Collective. Lists the clusters that have cells on this rank, and returns their count.
int top_k_compute(TopK *top_k, const float *drives, int k, const ClusterThreshold **clusters);

#endif
