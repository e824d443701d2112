// A Gaussian field at a fixed world-centred vector from one landmark: it moves and is removed with that landmark.
#include "cells/cells.h"
#include "cells/landmarks.h"
#include "cells/layout.h"

typedef struct {
  double width;
  Layout layout;
} Params;

typedef struct {
  int *cue;                     // landmark index
  double *centre_x, *centre_y;  // for the landmark positions of the top-level arena
  const AmmonLandmark *top_level_landmarks;
  float *x, *y;  // field centre in the current phase
} State;

static const AmmonParam param_table[] = {AMMON_PARAM(Params, width, "m", "0.08", "standard deviation of the field",
                                                     .unit_threshold = 3, AMMON_RANGE(1e-6, 1e6), AMMON_LIVE),
                                         AMMON_INCLUDE(offsetof(Params, layout), layout_params),
                                         {}};

static const AmmonArray array_table[] = {
    AMMON_ARRAY(State, cue, AMMON_CONSTANT, "1", "landmark that the cell follows"), CENTRE_ARRAYS(State), {}};

static void check(const AmmonCells *cells, AmmonVerdict *verdict) {
  require_landmarks(cells, verdict);
  check_layout(&((const Params *)cells->params)->layout, cells, verdict);
}

static void describe(const AmmonCells *cells, AmmonTraits *traits) {
  constexpr double reach = 5;  // widths, beyond which a rate is below the smallest that is kept
  const Params *params = cells->params;
  traits->field_width = params->width;
  traits->is_outside_arena = are_centres_outside(&params->layout, cells->arena, reach * params->width);
}

static void setup(AmmonCells *cells) {
  const Params *params = cells->params;
  State *state = cells->state;
  assign_centres(&params->layout, cells, state->centre_x, state->centre_y);
  for (int i = 0; i < cells->block.count; i++) state->cue[i] = get_landmark_index(cells, i);
  state->top_level_landmarks = cells->arena->landmarks;
  state->x = AMMON_NEW(cells->pool, float, cells->block.count);
  state->y = AMMON_NEW(cells->pool, float, cells->block.count);
}

static void enter(AmmonCells *cells) {
  State *state = cells->state;
  for (int i = 0; i < cells->block.count; i++) {
    int landmark_index = state->cue[i];
    AmmonPoint displacement = {INFINITY, 0};
    if (is_landmark_present(cells->arena, landmark_index))
      displacement = ammon_subtract_points(cells->arena->landmarks[landmark_index].position,
                                           state->top_level_landmarks[landmark_index].position);
    state->x[i] = (float)(state->centre_x[i] + displacement.x);
    state->y[i] = (float)(state->centre_y[i] + displacement.y);
  }
}

static void fire(AmmonCells *cells, const AmmonMoment *moment, float *rate) {
  const Params *params = cells->params;
  const State *state = cells->state;
  int count = cells->block.count;
  float x = (float)moment->pose.position.x, y = (float)moment->pose.position.y;
  float exponent_scale = (float)(-0.5 / (params->width * params->width));
  for (int i = 0; i < count; i++) {
    float exponent = exponent_scale * ((state->x[i] - x) * (state->x[i] - x) + (state->y[i] - y) * (state->y[i] - y));
    rate[i] = exponent < -20 ? -20 : exponent;  // the rate is 0 in both cases; this avoids slow subnormals
  }
  ammon_exp_each(rate, count);
  for (int i = 0; i < count; i++) rate[i] = ammon_audible(rate[i]);
}

const AmmonCellType landmark_vector_cell = {
    {"landmark_vector", "A field at a fixed vector from a landmark; cell j follows landmark j mod their count.",
     AMMON_PARAMS(Params, param_table), AMMON_STATE(State, array_table)},
    .min_dimension_count = 2,
    .check = check,
    .describe = describe,
    .setup = setup,
    .enter = enter,
    .fire = fire};
