// A learning rate that falls with a cell's count of plateaus n, so that a converged map stays stable.
#ifndef AMMON_ANNEAL_H
#define AMMON_ANNEAL_H

#include <math.h>

#include "ammon/type.h"

enum { ANNEAL_DELAYED, ANNEAL_HARMONIC, ANNEAL_NONE };

typedef struct {
  int anneal;
  double anneal_after, anneal_floor;
} Anneal;

extern const AmmonParam anneal_params[];

constexpr Anneal DEFAULT_ANNEAL = {ANNEAL_DELAYED, 150, 0.1};

// Replaces each auto by its value in `defaults`.
void resolve_anneal(Anneal *params, Anneal defaults);

// Branchless, so that loops over cells vectorise.
static inline double compute_annealing_factor(Anneal params, int plateau_count) {
  double delay_count = params.anneal == ANNEAL_NONE      ? INFINITY
                       : params.anneal == ANNEAL_DELAYED ? params.anneal_after
                                                         : -1;
  double factor = params.anneal_after / (plateau_count + (params.anneal == ANNEAL_HARMONIC ? params.anneal_after : 0));
  factor = factor > params.anneal_floor ? factor : params.anneal_floor;
  return plateau_count <= delay_count ? 1 : factor;
}

#endif
