// Discrete arenas: Markov chains, in which the animal makes one transition per step.
#include "world/arena.h"

constexpr int MAX_STATES = 1000000;

typedef struct {
  int states, width, height;
  double forward;
  AmmonTable walls, transitions;
} Params;

// `transition_table` has rows of from, to, probability, in any order.
static void build_chain(int column_count, int row_count, AmmonTable transition_table, AmmonPool *pool,
                        AmmonArena *arena) {
  int state_count = column_count * row_count;
  double margin = row_count > 1 ? 0.5 : 0;
  *arena = (AmmonArena){.dimension_count = row_count > 1 ? 2 : 1,
                        .low = {-0.5, -margin},
                        .high = {column_count - 0.5, row_count - 1 + margin}};
  AmmonGraph *graph = &arena->graph;
  *graph = (AmmonGraph){state_count, column_count, AMMON_NEW(pool, int, state_count + 2),
                        AMMON_NEW(pool, int, transition_table.row_count),
                        AMMON_NEW(pool, double, transition_table.row_count)};
  const double (*transition_rows)[3] = (const double (*)[3])transition_table.values;
  for (int i = 0; i < transition_table.row_count; i++) graph->row_starts[(int)transition_rows[i][0] + 2]++;
  for (int state = 0; state < state_count; state++) graph->row_starts[state + 2] += graph->row_starts[state + 1];
  for (int i = 0; i < transition_table.row_count; i++) {
    int index = graph->row_starts[(int)transition_rows[i][0] + 1]++;
    graph->next_states[index] = (int)transition_rows[i][1];
    graph->probabilities[index] = transition_rows[i][2];
  }
}

static double *add_transition(double *row, int from, int to, double probability) {
  row[0] = from;
  row[1] = to;
  row[2] = probability;
  return row + 3;
}

static const AmmonParam ring_params[] = {
    AMMON_PARAM(Params, states, "", nullptr, "count of states", AMMON_RANGE(2, MAX_STATES)),
    AMMON_PARAM(Params, forward, "", "0.8", "probability of a transition to state + 1; otherwise to state - 1",
                AMMON_RANGE(0, 1)),
    {}};

static void build_ring(const void *data, AmmonPool *pool, AmmonArena *arena, AmmonVerdict *verdict) {
  const Params *params = data;
  double *transition_table = AMMON_NEW(pool, double, 6 * params->states), *row = transition_table;
  for (int state = 0; state < params->states; state++) {
    row = add_transition(row, state, (state + 1) % params->states, params->forward);
    row = add_transition(row, state, (state + params->states - 1) % params->states, 1 - params->forward);
  }
  build_chain(params->states, 1, (AmmonTable){transition_table, 2 * params->states, 3}, pool, arena);
  arena->period = params->states;
}

static const AmmonParam grid_params[] = {
    AMMON_PARAM(Params, width, "", nullptr, "state count along x", AMMON_RANGE(2, 1000)),
    AMMON_PARAM(Params, height, "", nullptr, "state count along y", AMMON_RANGE(2, 1000)),
    AMMON_PARAM(Params, walls, "", "[]", "rows of x0, y0, x1, y1; x = 4.5 runs between columns 4 and 5",
                .column_count = 4),
    {}};

static void build_grid(const void *data, AmmonPool *pool, AmmonArena *arena, AmmonVerdict *verdict) {
  static const AmmonPoint directions[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
  const Params *params = data;
  AmmonGraph layout = {.state_count = params->width * params->height, .column_count = params->width};
  AmmonWall *walls = AMMON_NEW(pool, AmmonWall, params->walls.row_count);
  for (int i = 0; i < params->walls.row_count; i++) walls[i] = get_table_wall(params->walls, i);
  double *transition_table = AMMON_NEW(pool, double, 12 * layout.state_count), *row = transition_table;
  for (int state = 0; state < layout.state_count; state++)
    for (int d = 0; d < 4; d++) {
      AmmonPoint from = ammon_get_state_position(&layout, state), to = ammon_add_scaled(from, directions[d], 1);
      const AmmonWall *wall = find_blocking_wall(walls, params->walls.row_count, from, to);
      if (wall && intersect_ray_wall(*wall, from, directions[d]) == 0)
        ammon_refuse(verdict, "walls", "a wall runs through the state at (%g, %g); put it between states, as at 4.5",
                     from.x, from.y);
      bool is_blocked = wall || to.x < 0 || to.x >= params->width || to.y < 0 || to.y >= params->height;
      row = add_transition(row, state, is_blocked ? state : ammon_get_state_index(&layout, to), 0.25);
    }
  build_chain(params->width, params->height, (AmmonTable){transition_table, 4 * layout.state_count, 3}, pool, arena);
  arena->walls = walls;
  arena->wall_count = params->walls.row_count;
}

static const AmmonParam graph_params[] = {
    AMMON_PARAM(Params, states, "", nullptr, "count of states", AMMON_RANGE(1, MAX_STATES)),
    AMMON_PARAM(Params, transitions, "", nullptr, "rows of [from, to, probability]", .column_count = 3,
                AMMON_NOT_NEGATIVE),
    {}};

static void build_graph(const void *data, AmmonPool *pool, AmmonArena *arena, AmmonVerdict *verdict) {
  const Params *params = data;
  for (size_t i = 0; i < 3 * (size_t)params->transitions.row_count; i++) {
    double state = params->transitions.values[i];
    if (i % 3 == 2 || (state < params->states && state == floor(state))) continue;
    ammon_refuse(verdict, "transitions", "row %zu names state %g; the %d states are counted from 0", i / 3, state,
                 params->states);
    return;
  }
  build_chain(params->states, 1, params->transitions, pool, arena);
  AmmonGraph *graph = &arena->graph;
  for (int state = 0; state < params->states && !verdict->key; state++) {
    double total = 0;
    for (int k = graph->row_starts[state]; k < graph->row_starts[state + 1]; k++) total += graph->probabilities[k];
    if (fabs(total - 1) > 0.011)  // allows thirds written as 0.33
      ammon_refuse(verdict, "transitions", "the probabilities out of state %d add up to %g, not 1", state, total);
    for (int k = graph->row_starts[state]; k < graph->row_starts[state + 1] && !verdict->key; k++)
      graph->probabilities[k] /= total;
  }
}

const ArenaType ring_arena = {{"ring", "Discrete states on a circle.", AMMON_PARAMS(Params, ring_params)}, build_ring};
const ArenaType grid_arena = {
    {"grid",
     "Discrete states, numbered x + width * y. Four moves are equally likely; a blocked one stays in its state.",
     AMMON_PARAMS(Params, grid_params)},
    build_grid};
const ArenaType graph_arena = {
    {"graph", "Discrete states with listed transitions.", AMMON_PARAMS(Params, graph_params)}, build_graph};
