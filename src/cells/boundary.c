// Boundary vector cells (Hartley et al. 2000). Ray m, at angle a_m, intersects the nearest wall at distance D_m:
//   rate = sum_m exp(-(D_m - distance)^2 / (2 s^2)) * exp(-(a_m - direction)^2 / (2 angular_width^2)) * norm,
//   s = radial_width * (1 + distance / doubling),  norm = (2 pi / rays) / (sqrt(2 pi) angular_width).
// The paper also divides by sqrt(2 pi) s; without that the peak is 1. All cells share the rays, and all cells of one
// distance share the radial term.
#include "cells/boundary_kernel.h"
#include "cells/cells.h"

constexpr double ANGULAR_CUTOFF = 4.5;  // in units of angular_width; the truncated tails are 7e-6 of the rate

typedef struct {
  AmmonTable distances, directions;
  double radial_width, doubling, angular_width;
  int rays;
} Params;

typedef struct {
  double *distance, *direction;
  int ray_span;             // rays that one cell sums
  int *first_ray;           // [cell]
  float *angular_weights;   // [cell][ray_span], grouped by preferred distance
  float *radial_weights;    // [rays + ray_span] for one distance, periodic
  float *ray_x, *ray_y;     // [ray]
  float *inverse_distance;  // [ray]: 1 / D_m
} State;

static const AmmonParam param_table[] = {
    AMMON_PARAM(Params, distances, "m", "[0.081, 0.169, 0.265, 0.369, 0.4825, 0.6065, 0.741]",
                "preferred distances, assigned to the cells cyclically", .unit_threshold = 5, .column_count = 1,
                AMMON_NOT_NEGATIVE),
    AMMON_PARAM(Params, directions, "rad", "[]", "preferred directions, assigned cyclically; by default random",
                .unit_threshold = 7, .column_count = 1),
    AMMON_PARAM(Params, radial_width, "m", "0.122", "width of the distance tuning at distance 0",
                AMMON_RANGE(1e-6, 1e6)),
    AMMON_PARAM(Params, doubling, "m", "1.83", "preferred distance at which radial_width is doubled", AMMON_POSITIVE),
    AMMON_PARAM(Params, angular_width, "rad", "0.2", "width of the direction tuning", AMMON_RANGE(0.001, 1.5)),
    AMMON_PARAM(Params, rays, "", "360", "count of rays cast from each position", AMMON_RANGE(32, 36000)),
    {}};

static const AmmonArray array_table[] = {
    AMMON_ARRAY(State, distance, AMMON_CONSTANT, "m", "preferred distance of a wall"),
    AMMON_ARRAY(State, direction, AMMON_CONSTANT, "rad", "preferred direction of a wall"),
    {}};

static void check(const AmmonCells *cells, AmmonVerdict *verdict) {
  const Params *params = cells->params;
  if (!params->distances.row_count) ammon_refuse(verdict, "distances", "needs at least one distance");
  if (cells->arena->graph.state_count) ammon_refuse(verdict, "type", "boundary cells need a continuous arena");
  if (params->rays * params->angular_width < 2 * AMMON_PI)
    ammon_refuse(verdict, "rays", "must be at least %.0f to resolve this angular_width",
                 ceil(2 * AMMON_PI / params->angular_width));
}

static float *get_angular_weights(const State *state, int i, int distance_count, int cell_count) {
  size_t group = (size_t)(i % distance_count), larger_group_count = (size_t)(cell_count % distance_count);
  size_t group_offset =
      group * (size_t)(cell_count / distance_count) + (group < larger_group_count ? group : larger_group_count);
  return state->angular_weights + (group_offset + (size_t)(i / distance_count)) * (size_t)state->ray_span;
}

static void setup(AmmonCells *cells) {
  const Params *params = cells->params;
  State *state = cells->state;
  double ray_spacing = 2 * AMMON_PI / params->rays, norm = ray_spacing / (sqrt(2 * AMMON_PI) * params->angular_width);
  state->ray_span = RAY_LANE_COUNT * (int)ceil(2 * fmin(AMMON_PI, ANGULAR_CUTOFF * params->angular_width) /
                                               ray_spacing / RAY_LANE_COUNT);
  state->first_ray = AMMON_NEW(cells->pool, int, cells->block.count);
  state->angular_weights = AMMON_NEW(cells->pool, float, (size_t)cells->block.count * (size_t)state->ray_span);
  state->radial_weights = AMMON_NEW(cells->pool, float, params->rays + state->ray_span + RAY_LANE_COUNT);
  float **ray_arrays[] = {&state->ray_x, &state->ray_y, &state->inverse_distance};
  for (int n = 0; n < 3; n++) *ray_arrays[n] = AMMON_NEW(cells->pool, float, params->rays);
  for (int m = 0; m < params->rays; m++) {
    state->ray_x[m] = (float)ammon_cos((m + 0.5) * ray_spacing);
    state->ray_y[m] = (float)ammon_sin((m + 0.5) * ray_spacing);
  }
  for (int i = 0; i < cells->block.count; i++) {
    AmmonRandom random = make_cell_random(cells, "direction", i);
    int cell = cells->block.first + i;
    state->distance[i] = get_table_value_or(params->distances, cell, 0);
    state->direction[i] =
        ammon_wrap(get_table_value_or(params->directions, cell, ammon_between(&random, 0, 2 * AMMON_PI)), 2 * AMMON_PI);
    int first = (int)lround(state->direction[i] / ray_spacing) - state->ray_span / 2;
    state->first_ray[i] = (first + params->rays) % params->rays;
    float *angular_weights = get_angular_weights(state, i, params->distances.row_count, cells->block.count);
    for (int k = 0; k < state->ray_span; k++) {
      double angle_offset = (first + k + 0.5) * ray_spacing - state->direction[i];
      double z = angle_offset / params->angular_width;
      angular_weights[k] = fabs(angle_offset) < AMMON_PI ? (float)(norm * ammon_exp(-z * z / 2)) : 0;
    }
  }
}

// A ray intersects a wall if it lies between the rays to the wall's ends. Walls that share a corner compute the same
// cross product for it, so no ray passes between them.
AMMON_VECTORIZED static void cast_rays(const State *state, int ray_count, const AmmonArena *arena, AmmonPoint position,
                                       float *restrict inverse_distance) {
  const float *x = state->ray_x, *y = state->ray_y;
  for (int m = 0; m < ray_count; m++) inverse_distance[m] = 1e-15F;
  for (int wall = 0; wall < arena->wall_count; wall++) {
    AmmonPoint a = ammon_subtract_points(arena->walls[wall].a, position);
    AmmonPoint b = ammon_subtract_points(arena->walls[wall].b, position);
    double area = ammon_cross(a, b);
    if (fabs(area) < 1e-24) continue;  // collinear with the position
    float sign = area < 0 ? -1 : 1, nx = (float)((b.y - a.y) / area), ny = (float)((a.x - b.x) / area);
    float ax = sign * (float)a.x, ay = sign * (float)a.y, bx = sign * (float)b.x, by = sign * (float)b.y;
    for (int m = 0; m < ray_count; m++) {
      float inverse = nx * x[m] + ny * y[m];
      bool is_nearer = (ax * y[m] - ay * x[m] >= 0) & (bx * y[m] - by * x[m] <= 0) & (inverse > inverse_distance[m]);
      inverse_distance[m] = is_nearer ? inverse : inverse_distance[m];
    }
  }
}

AMMON_VECTORIZED static void compute_radial_exponents(const float *inverse_distance, int ray_count, float distance,
                                                      float exponent_scale, float *restrict exponent) {
  for (int m = 0; m < ray_count; m++) {
    float distance_error = 1 / inverse_distance[m] - distance, value = exponent_scale * distance_error * distance_error;
    exponent[m] = value < -30 ? -30 : value;  // avoids slow subnormal products
  }
}

static void fire(AmmonCells *cells, const AmmonMoment *moment, float *rate) {
  const Params *params = cells->params;
  State *state = cells->state;
  cast_rays(state, params->rays, cells->arena, moment->pose.position, state->inverse_distance);
  for (int first = 0; first < params->distances.row_count && first < cells->block.count; first++) {
    double width = params->radial_width * (1 + state->distance[first] / params->doubling);
    compute_radial_exponents(state->inverse_distance, params->rays, (float)state->distance[first],
                             (float)(-0.5 / (width * width)), state->radial_weights);
    ammon_exp_each(state->radial_weights, ammon_padded(params->rays));
    for (int k = 0; k < state->ray_span; k++) state->radial_weights[params->rays + k] = state->radial_weights[k];
    RaySums sums = {get_angular_weights(state, first, params->distances.row_count, cells->block.count),
                    state->radial_weights, state->first_ray, state->ray_span};
    ISA_SELECT(sum_rays)(sums, first, params->distances.row_count, cells->block.count, rate);
  }
}

const AmmonCellType boundary_cell = {
    {"boundary", "Tuned to a wall at a distance and a world-centred direction; nearer walls occlude farther ones.",
     AMMON_PARAMS(Params, param_table), AMMON_STATE(State, array_table)},
    .min_dimension_count = 2,
    .check = check,
    .setup = setup,
    .fire = fire};
