#include "world/floor.h"

constexpr int MAX_WALLS = 10000;

typedef struct {
  AmmonTable corners;
} Hole;

static const AmmonParam hole_params[] = {
    AMMON_PARAM(Hole, corners, "m", nullptr, "x, y of each corner, in order", .column_count = 2), {}};

const AmmonParam floor_feature_params[] = {
    AMMON_PARAM(FloorFeatures, walls, "m", "[]", "inner walls, each x0, y0, x1, y1", .column_count = 4),
    AMMON_PARAM(FloorFeatures, holes, "", "[]", "polygons cut out of the floor", AMMON_ITEMS(Hole, hole_params)),
    AMMON_PARAM(FloorFeatures, landmarks, "m", "[]", "x, y of each landmark", .column_count = 2),
    AMMON_PARAM(FloorFeatures, removed, "", "[]", "landmarks that are removed, counted from 0", .column_count = 1),
    AMMON_PARAM(FloorFeatures, swapped, "", "[]", "pairs of landmarks that exchange positions", .column_count = 2),
    {}};

static bool is_same_point(AmmonPoint a, AmmonPoint b) { return a.x == b.x && a.y == b.y; }

// Adds the edges of a polygon and returns its area. A repeated corner, such as a closing one, adds no edge.
static double add_polygon(AmmonArena *arena, AmmonTable corners, const char *key, AmmonVerdict *verdict) {
  int first = arena->edge_count;
  double area = 0;
  for (int i = 0; i < corners.row_count; i++) {
    AmmonWall edge = {ammon_get_table_point(corners, i), ammon_get_table_point(corners, (i + 1) % corners.row_count)};
    if (is_same_point(edge.a, edge.b)) continue;
    area += ammon_cross(edge.a, edge.b) / 2;
    arena->walls[arena->edge_count++] = edge;
  }
  int last = arena->edge_count - 1;
  if (last - first < 2) ammon_refuse(verdict, key, "a polygon needs at least 3 different corners");
  for (int i = first; i <= last; i++)
    for (int j = 0; j < i; j++) {
      AmmonWall edge = arena->walls[i], other_edge = arena->walls[j];
      bool are_adjacent = j >= first && (j == i - 1 || (j == first && i == last));
      if (!are_adjacent && find_blocking_wall(&other_edge, 1, edge.a, edge.b))
        ammon_refuse(verdict, key, "the edge from (%g, %g) to (%g, %g) crosses the one from (%g, %g) to (%g, %g)",
                     edge.a.x, edge.a.y, edge.b.x, edge.b.y, other_edge.a.x, other_edge.a.y, other_edge.b.x,
                     other_edge.b.y);
    }
  return fabs(area);
}

static double add_hole(AmmonArena *arena, const Hole *holes, int index, AmmonVerdict *verdict) {
  bool is_disjoint =
      holes[index].corners.row_count && ammon_is_on_floor(arena, ammon_get_table_point(holes[index].corners, 0));
  int first = arena->edge_count;
  double area = add_polygon(arena, holes[index].corners, "holes", verdict);
  AmmonArena hole_arena = {.walls = arena->walls + first, .edge_count = arena->edge_count - first};
  for (int i = 0; i < index; i++)
    is_disjoint &= !ammon_is_on_floor(&hole_arena, ammon_get_table_point(holes[i].corners, 0));
  if (!is_disjoint) ammon_refuse(verdict, "holes", "hole %d is not on the floor, or encloses another", index);
  return area;
}

static void set_bounds(AmmonArena *arena, AmmonTable outline) {
  arena->low = (AmmonPoint){INFINITY, INFINITY};
  arena->high = (AmmonPoint){-INFINITY, -INFINITY};
  for (int i = 0; i < outline.row_count; i++) {
    AmmonPoint corner = ammon_get_table_point(outline, i);
    arena->low = (AmmonPoint){fmin(arena->low.x, corner.x), fmin(arena->low.y, corner.y)};
    arena->high = (AmmonPoint){fmax(arena->high.x, corner.x), fmax(arena->high.y, corner.y)};
  }
}

static void add_inner_walls(AmmonArena *arena, AmmonTable walls, AmmonVerdict *verdict) {
  arena->wall_count = arena->edge_count;
  for (int i = 0; i < walls.row_count; i++) {
    AmmonWall wall = arena->walls[arena->wall_count++] = get_table_wall(walls, i);
    AmmonPoint midpoint = ammon_add_scaled(wall.a, ammon_subtract_points(wall.b, wall.a), 0.5);
    if (is_same_point(wall.a, wall.b)) ammon_refuse(verdict, "walls", "wall %d has no length", i);
    if (!ammon_is_on_floor(arena, midpoint))
      ammon_refuse(verdict, "walls", "the middle of wall %d, (%g, %g), is outside the arena; lengths are in metres", i,
                   midpoint.x, midpoint.y);
  }
}

static void add_landmarks(AmmonArena *arena, const FloorFeatures *features, AmmonPool *pool, AmmonVerdict *verdict) {
  int count = arena->landmark_count = features->landmarks.row_count;
  AmmonLandmark *landmarks = arena->landmarks = AMMON_NEW(pool, AmmonLandmark, count);
  const AmmonTable lists[] = {features->removed, features->swapped};
  for (int list = 0; list < 2; list++)
    for (int i = 0; i < lists[list].row_count * lists[list].column_count; i++) {
      double index = lists[list].values[i];
      if (index >= 0 && index < count && index == floor(index)) continue;
      ammon_refuse(verdict, list ? "swapped" : "removed", "there is no landmark %g; the %d are counted from 0", index,
                   count);
      return;
    }
  for (int i = 0; i < count; i++) landmarks[i] = (AmmonLandmark){ammon_get_table_point(features->landmarks, i), true};
  for (int i = 0; i < features->removed.row_count; i++) landmarks[(int)features->removed.values[i]].is_present = false;
  for (int i = 0; i < features->swapped.row_count; i++) {
    AmmonPoint pair = ammon_get_table_point(features->swapped, i), first_position = landmarks[(int)pair.x].position;
    landmarks[(int)pair.x].position = landmarks[(int)pair.y].position;
    landmarks[(int)pair.y].position = first_position;
  }
}

// Returns the midpoint of the bounds if it is a valid position, or else the nearest of 256 random floor points.
static AmmonPoint find_centre(const AmmonArena *arena) {
  AmmonPoint size = ammon_subtract_points(arena->high, arena->low), midpoint = ammon_add_scaled(arena->low, size, 0.5);
  AmmonPoint centre = midpoint;
  double min_distance = is_valid_position(arena, midpoint) ? 0 : INFINITY;
  AmmonRandom random = ammon_random((AmmonStream){}, 0, 0);
  for (int attempt = 0; attempt < 256 && min_distance > 0; attempt++) {
    AmmonPoint point = ammon_draw_floor_point(arena, &random);
    double distance = ammon_get_length(ammon_subtract_points(point, midpoint));
    if (distance < min_distance && is_valid_position(arena, point)) {
      min_distance = distance;
      centre = point;
    }
  }
  return centre;
}

void build_floor(AmmonTable outline, const FloorFeatures *features, AmmonPool *pool, AmmonArena *arena,
                 AmmonVerdict *verdict) {
  const Hole *holes = features->holes.items;
  int64_t wall_count = (int64_t)outline.row_count + features->walls.row_count;
  for (int i = 0; i < features->holes.count; i++) wall_count += holes[i].corners.row_count;
  if (wall_count > MAX_WALLS) {
    ammon_refuse(verdict, "", "has %lld walls; the limit is %d", (long long)wall_count, MAX_WALLS);
    return;
  }
  *arena = (AmmonArena){.dimension_count = 2, .walls = AMMON_NEW(pool, AmmonWall, wall_count)};
  set_bounds(arena, outline);
  double area = add_polygon(arena, outline, "corners", verdict);
  for (int i = 0; i < features->holes.count && !verdict->key; i++) area -= add_hole(arena, holes, i, verdict);
  AmmonPoint size = ammon_subtract_points(arena->high, arena->low);
  if (!(area > 1e-4 * size.x * size.y && area > 1e-12)) ammon_refuse(verdict, "", "has almost no floor");
  if (verdict->key) return;
  add_inner_walls(arena, features->walls, verdict);
  add_landmarks(arena, features, pool, verdict);
  if (!verdict->key) arena->centre = find_centre(arena);
}
