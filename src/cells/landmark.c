// Tuned to the distance rho of one landmark and to its bearing beta from the heading (after Sharp 1991):
//   rate = exp(-(rho - distance)^2 / (2 width^2) + kappa (cos(beta - bearing) - 1)).
#include "cells/cells.h"
#include "cells/landmarks.h"

typedef struct {
  AmmonSpread distance;
  AmmonTable distances;
  double width, kappa, directional;
} Params;

typedef struct {
  float distance, cos, sin;
} PolarOffset;

typedef struct {
  int *cue;  // landmark index
  float *distance, *bearing;
  PolarOffset *preferred_offsets, *current_offsets;  // [cell]; [landmark]
  int landmark_count;
} State;

static const AmmonParam param_table[] = {
    AMMON_PARAM(Params, distance, "m", "auto", "preferred distance; auto is up to the arena's longer side",
                AMMON_NOT_NEGATIVE),
    AMMON_PARAM(Params, distances, "m", "[]", "alternative to distance: a list assigned to the cells cyclically",
                .column_count = 1, AMMON_NOT_NEGATIVE),
    AMMON_PARAM(Params, width, "m", "0.07", "width of the distance tuning", .unit_threshold = 3, AMMON_RANGE(1e-6, 1e6),
                AMMON_LIVE),
    AMMON_PARAM(Params, kappa, "", "1", "sharpness of the tuning to bearing", AMMON_RANGE(0, 1e4), AMMON_LIVE),
    AMMON_PARAM(Params, directional, "", "0.5", "fraction of cells, the last ones, that are tuned to bearing",
                AMMON_RANGE(0, 1)),
    {}};

static const AmmonArray array_table[] = {
    AMMON_ARRAY(State, cue, AMMON_CONSTANT, "1", "landmark that the cell follows"),
    AMMON_ARRAY(State, distance, AMMON_CONSTANT, "m", "preferred distance"),
    AMMON_ARRAY(State, bearing, AMMON_CONSTANT, "rad", "preferred bearing from the heading"),
    {}};

static void describe(const AmmonCells *cells, AmmonTraits *traits) {
  const Params *params = cells->params;
  traits->reads_heading = params->directional > 0 && params->kappa > 0;
}

static void setup(AmmonCells *cells) {
  const Params *params = cells->params;
  State *state = cells->state;
  AmmonPoint size = ammon_subtract_points(cells->arena->high, cells->arena->low);
  AmmonSpread range = isnan(params->distance.low) ? (AmmonSpread){0, fmax(size.x, size.y)} : params->distance;
  state->landmark_count = cells->arena->landmark_count;
  state->current_offsets = AMMON_NEW(cells->pool, PolarOffset, state->landmark_count);
  state->preferred_offsets = AMMON_NEW(cells->pool, PolarOffset, cells->block.count);
  for (int i = 0; i < cells->block.count; i++) {
    AmmonRandom random = make_cell_random(cells, "tuning", i);
    state->cue[i] = get_landmark_index(cells, i);
    state->distance[i] =
        (float)get_table_value_or(params->distances, cells->block.first + i, draw_from_spread(range, &random));
    state->bearing[i] = (float)ammon_between(&random, 0, 2 * AMMON_PI);
    state->preferred_offsets[i] =
        (PolarOffset){state->distance[i], (float)ammon_cos(state->bearing[i]), (float)ammon_sin(state->bearing[i])};
  }
}

static PolarOffset get_polar_offset(const AmmonArena *arena, int landmark_index, AmmonPoint position,
                                    AmmonPoint heading_vector) {
  if (!is_landmark_present(arena, landmark_index)) return (PolarOffset){.distance = INFINITY};
  AmmonPoint offset = ammon_subtract_points(arena->landmarks[landmark_index].position, position);
  double distance = fmax(ammon_get_length(offset), 1e-12);
  return (PolarOffset){(float)distance, (float)(ammon_dot(heading_vector, offset) / distance),
                       (float)(ammon_cross(heading_vector, offset) / distance)};
}

static void fire(AmmonCells *cells, const AmmonMoment *moment, float *rate) {
  const Params *params = cells->params;
  State *state = cells->state;
  AmmonPoint heading_vector = ammon_make_unit_vector(moment->pose.heading);
  for (int landmark_index = 0; landmark_index < state->landmark_count; landmark_index++)
    state->current_offsets[landmark_index] =
        get_polar_offset(cells->arena, landmark_index, moment->pose.position, heading_vector);
  int count = cells->block.count;
  int first_directional_cell = (int)lround((1 - params->directional) * cells->block.size) - cells->block.first;
  float exponent_scale = (float)(-0.5 / (params->width * params->width)), kappa = (float)params->kappa;
  for (int i = 0; i < count; i++) {
    PolarOffset offset = state->current_offsets[state->cue[i]], preferred_offset = state->preferred_offsets[i];
    float distance_error = offset.distance - preferred_offset.distance;
    float bearing_cosine = offset.cos * preferred_offset.cos + offset.sin * preferred_offset.sin;
    rate[i] = exponent_scale * distance_error * distance_error +
              (i >= first_directional_cell ? kappa * (bearing_cosine - 1) : 0);
  }
  ammon_exp_each(rate, count);
  for (int i = 0; i < count; i++) rate[i] = ammon_audible(rate[i]);
}

const AmmonCellType landmark_cell = {
    {"landmark",
     "Tuned to the distance and egocentric bearing of a landmark; cell j follows landmark j mod their count.",
     AMMON_PARAMS(Params, param_table), AMMON_STATE(State, array_table)},
    .min_dimension_count = 2,
    .check = require_landmarks,
    .describe = describe,
    .setup = setup,
    .fire = fire};
