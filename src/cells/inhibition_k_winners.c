// The k cells of a cluster with the largest drives fire, the largest at a rate of 1.
#include "cells/inhibition.h"
#include "parallel/top_k.h"

typedef struct {
  int k, clusters;
  double share;
} Params;

typedef struct {
  TopK *top_k;
} State;

static const AmmonParam param_table[] = {
    AMMON_PARAM(Params, k, "", "auto", "maximum count of cells that fire in one cluster", AMMON_POSITIVE, AMMON_LIVE),
    AMMON_PARAM(Params, share, "", "0", "alternative to k: k as a fraction of the cluster size", AMMON_RANGE(0, 1),
                AMMON_LIVE),
    AMMON_PARAM(Params, clusters, "", "1", "count of equal blocks of cells that compete separately", AMMON_POSITIVE),
    {}};

static int get_winner_count(const AmmonCells *cells) {
  const Params *params = cells->params;
  return params->k > 0 ? params->k : (int)lround(params->share * cells->block.size / params->clusters);
}

static double get_active_fraction(const void *data, int cell_count) {
  const Params *params = data;
  return params->k > 0 ? (double)params->k * params->clusters / cell_count : params->share;
}

static void check(const AmmonCells *cells, AmmonVerdict *verdict) {
  const Params *params = cells->params;
  int cluster_size = cells->block.size / params->clusters, k = get_winner_count(cells);
  if (cells->block.size % params->clusters)
    ammon_refuse(verdict, "clusters", "must divide the %d cells evenly", cells->block.size);
  if ((params->k > 0) == (params->share > 0)) ammon_refuse(verdict, "k", "give either k or share");
  if (k < 1 || k >= cluster_size)
    ammon_refuse(verdict, params->k > 0 ? "k" : "share", "gives k = %d; a cluster of %d allows 1 to %d", k,
                 cluster_size, cluster_size - 1);
}

static void setup(AmmonCells *cells) {
  const Params *params = cells->params;
  ((State *)cells->state)->top_k = top_k_create(cells->pool, cells->block, params->clusters);
}

static void fire(AmmonCells *cells, const AmmonMoment *moment, float *input) {
  const ClusterThreshold *clusters = nullptr;
  int cluster_count = top_k_compute(((State *)cells->state)->top_k, cells->soma, get_winner_count(cells), &clusters);
  for (const ClusterThreshold *cluster = clusters; cluster < clusters + cluster_count; cluster++) {
    float range = cluster->max_drive - cluster->threshold;  // 0 in a tie for the largest drive, when no cell fires
    apply_threshold(cells->soma + cluster->begin, cluster->end - cluster->begin, cluster->threshold,
                    cluster->max_drive > cluster->threshold ? range : 1, input + cluster->begin);
  }
}

const InhibitionType k_winners_inhibition = {
    {{"k_winners",
      "input = max(0, drive - threshold) / (largest drive - threshold), where threshold is the (k+1)-th largest drive.",
      AMMON_PARAMS(Params, param_table), .state_size = sizeof(State)},
     .check = check,
     .setup = setup,
     .fire = fire},
    .get_active_fraction = get_active_fraction};
