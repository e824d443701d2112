// The outlines of open arenas and mazes.
#include "world/floor.h"

typedef struct {
  double width, height, diameter, arm_length, arm_width;
  int sides, arms;
  AmmonTable corners;
  FloorFeatures features;
} Params;

#define INCLUDE_FLOOR_FEATURES AMMON_INCLUDE(offsetof(Params, features), floor_feature_params)

static void store_point(double *corners, int index, AmmonPoint point) {
  corners[2 * (size_t)index] = point.x;
  corners[2 * (size_t)index + 1] = point.y;
}

static const AmmonParam box_params[] = {
    AMMON_PARAM(Params, width, "m", nullptr, "extent along x", .unit_threshold = 25, AMMON_POSITIVE),
    AMMON_PARAM(Params, height, "m", "auto", "extent along y; auto makes a square", .unit_threshold = 25,
                AMMON_POSITIVE),
    INCLUDE_FLOOR_FEATURES,
    {}};

static void build_box(const void *data, AmmonPool *pool, AmmonArena *arena, AmmonVerdict *verdict) {
  const Params *params = data;
  double height = isnan(params->height) ? params->width : params->height;
  const double corners[] = {0, 0, params->width, 0, params->width, height, 0, height};
  build_floor((AmmonTable){corners, 4, 2}, &params->features, pool, arena, verdict);
}

static const AmmonParam cylinder_params[] = {
    AMMON_PARAM(Params, diameter, "m", nullptr, "diameter of the floor", .unit_threshold = 25, AMMON_POSITIVE),
    AMMON_PARAM(Params, sides, "", "64", "side count of the inscribed polygon that approximates the circle",
                AMMON_RANGE(8, 4096)),
    INCLUDE_FLOOR_FEATURES,
    {}};

static void build_cylinder(const void *data, AmmonPool *pool, AmmonArena *arena, AmmonVerdict *verdict) {
  const Params *params = data;
  double radius = params->diameter / 2, *corners = AMMON_NEW(pool, double, 2 * params->sides);
  for (int i = 0; i < params->sides; i++)
    store_point(corners, i,
                ammon_add_scaled((AmmonPoint){radius, radius}, ammon_make_unit_vector(2 * AMMON_PI * i / params->sides),
                                 radius));
  build_floor((AmmonTable){corners, params->sides, 2}, &params->features, pool, arena, verdict);
}

static const AmmonParam polygon_params[] = {
    AMMON_PARAM(Params, corners, "m", nullptr, "x, y of each corner, in order", .column_count = 2),
    INCLUDE_FLOOR_FEATURES,
    {}};

static void build_polygon(const void *data, AmmonPool *pool, AmmonArena *arena, AmmonVerdict *verdict) {
  const Params *params = data;
  build_floor(params->corners, &params->features, pool, arena, verdict);
}

static const AmmonParam plus_params[] = {
    AMMON_PARAM(Params, arm_length, "m", nullptr, "from the centre, which is at x = y = arm_length",
                .unit_threshold = 25, AMMON_POSITIVE),
    AMMON_PARAM(Params, arm_width, "m", "0.1", "width of each arm", .unit_threshold = 3, AMMON_POSITIVE),
    INCLUDE_FLOOR_FEATURES,
    {}};

static const AmmonParam radial_params[] = {
    AMMON_PARAM(Params, arms, "", "8", "count of evenly spaced arms, the first toward +x", AMMON_RANGE(3, 64)),
    AMMON_INCLUDE(0, plus_params),
    {}};

static void build_maze(const void *data, AmmonPool *pool, AmmonArena *arena, AmmonVerdict *verdict) {
  const Params *params = data;
  int arm_count = params->arms ? params->arms : 4;
  double half_width = params->arm_width / 2;
  double hub_radius = half_width / ammon_sin(AMMON_PI / arm_count);  // where adjacent arms intersect
  if (params->arm_length <= hub_radius + half_width) {
    ammon_refuse(verdict, "arm_length", "must be above %g m for %d arms of this width", hub_radius + half_width,
                 arm_count);
    return;
  }
  AmmonPoint centre = {params->arm_length, params->arm_length};
  double *corners = AMMON_NEW(pool, double, 6 * arm_count);
  double *waypoints = AMMON_NEW(pool, double, 2 * (arm_count + 1));
  store_point(waypoints, 0, centre);
  for (int arm = 0; arm < arm_count; arm++) {
    double angle = 2 * AMMON_PI * arm / arm_count;
    AmmonPoint arm_direction = ammon_make_unit_vector(angle), arm_normal = {-arm_direction.y, arm_direction.x};
    AmmonPoint end = ammon_add_scaled(centre, arm_direction, params->arm_length);
    store_point(corners, 3 * arm, ammon_add_scaled(end, arm_normal, -half_width));
    store_point(corners, 3 * arm + 1, ammon_add_scaled(end, arm_normal, half_width));
    store_point(corners, 3 * arm + 2,
                ammon_add_scaled(centre, ammon_make_unit_vector(angle + AMMON_PI / arm_count), hub_radius));
    store_point(waypoints, arm + 1, ammon_add_scaled(end, arm_direction, -half_width));
  }
  build_floor((AmmonTable){corners, 3 * arm_count, 2}, &params->features, pool, arena, verdict);
  arena->waypoints = (AmmonTable){waypoints, arm_count + 1, 2};
  if (!verdict->key && is_valid_position(arena, centre)) arena->centre = centre;
}

const ArenaType box_arena = {
    {"box", "A rectangle with its south-west corner at 0, 0.", AMMON_PARAMS(Params, box_params)}, build_box};
const ArenaType cylinder_arena = {
    {"cylinder", "A circular floor, tangent to both axes.", AMMON_PARAMS(Params, cylinder_params)}, build_cylinder};
const ArenaType polygon_arena = {
    {"polygon", "Any outline that does not cross itself.", AMMON_PARAMS(Params, polygon_params)}, build_polygon};
const ArenaType plus_arena = {{"plus", "A maze of four arms.", AMMON_PARAMS(Params, plus_params)}, build_maze};
const ArenaType radial_arena = {{"radial", "A radial-arm maze.", AMMON_PARAMS(Params, radial_params)}, build_maze};
