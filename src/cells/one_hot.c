#include "cells/cells.h"
#include "cells/layout.h"

typedef struct {
  double *centre_x, *centre_y;
} State;

static const AmmonArray array_table[] = {CENTRE_ARRAYS(State), {}};

static void check(const AmmonCells *cells, AmmonVerdict *verdict) {
  int state_count = cells->arena->graph.state_count;
  if (!state_count) ammon_refuse(verdict, "type", "one_hot cells need a discrete arena: ring, grid or graph");
  if (state_count != cells->block.size) ammon_refuse(verdict, "size", "must be %d, the number of states", state_count);
}

static void setup(AmmonCells *cells) {
  State *state = cells->state;
  for (int i = 0; i < cells->block.count; i++) {
    AmmonPoint centre = ammon_get_state_position(&cells->arena->graph, cells->block.first + i);
    state->centre_x[i] = centre.x;
    state->centre_y[i] = centre.y;
  }
}

static void fire(AmmonCells *cells, const AmmonMoment *moment, float *rate) {
  int local_index = ammon_get_state_index(&cells->arena->graph, moment->pose.position) - cells->block.first;
  for (int i = 0; i < cells->block.count; i++) rate[i] = (float)(i == local_index);
}

const AmmonCellType one_hot_cell = {
    {"one_hot", "One cell for each state of a discrete arena, firing at 1 there.", AMMON_STATE(State, array_table)},
    .is_one_hot = true,
    .check = check,
    .setup = setup,
    .fire = fire};
