// A linear speed code: rate = max(0, baseline + slope * speed).
#include "cells/cells.h"

typedef struct {
  AmmonSpread baseline, slope;
} Params;

typedef struct {
  float *baseline, *slope;
} State;

static const AmmonParam param_table[] = {AMMON_PARAM(Params, baseline, "", "0", "rate at rest"),
                                         AMMON_PARAM(Params, slope, "s/m", "2", "rate gained per unit of speed"),
                                         {}};

static const AmmonArray array_table[] = {
    AMMON_ARRAY(State, baseline, AMMON_CONSTANT, "1", "rate at rest"),
    AMMON_ARRAY(State, slope, AMMON_CONSTANT, "s/m", "rate gained per unit of speed"),
    {}};

static void setup(AmmonCells *cells) {
  const Params *params = cells->params;
  State *state = cells->state;
  for (int i = 0; i < cells->block.count; i++) {
    AmmonRandom random = make_cell_random(cells, "tuning", i);
    state->baseline[i] = (float)draw_from_spread(params->baseline, &random);
    state->slope[i] = (float)draw_from_spread(params->slope, &random);
  }
}

static void fire(AmmonCells *cells, const AmmonMoment *moment, float *rate) {
  const State *state = cells->state;
  float speed = (float)moment->pose.speed;
  for (int i = 0; i < cells->block.count; i++) rate[i] = ammon_audible(state->baseline[i] + state->slope[i] * speed);
}

const AmmonCellType speed_cell = {{"speed", "A rate that is linear in running speed.",
                                   AMMON_PARAMS(Params, param_table), AMMON_STATE(State, array_table)},
                                  .setup = setup,
                                  .fire = fire};
