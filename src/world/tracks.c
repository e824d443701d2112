// Arenas with one dimension, or none.
#include "world/arena.h"

typedef struct {
  double length;
} Params;

static const AmmonParam param_table[] = {
    AMMON_PARAM(Params, length, "m", nullptr, "length of the arena; x ranges from 0 to it", .unit_threshold = 60,
                AMMON_POSITIVE),
    {}};

static void build_track(const void *data, AmmonPool *pool, AmmonArena *arena, AmmonVerdict *verdict) {
  const Params *params = data;
  *arena = (AmmonArena){.dimension_count = 1, .high.x = params->length};
}

static void build_loop(const void *data, AmmonPool *pool, AmmonArena *arena, AmmonVerdict *verdict) {
  build_track(data, pool, arena, verdict);
  arena->period = arena->high.x;
}

static void build_empty_arena(const void *data, AmmonPool *pool, AmmonArena *arena, AmmonVerdict *verdict) {
  *arena = (AmmonArena){};
}

const ArenaType loop_arena = {{"loop", "A circular track.", AMMON_PARAMS(Params, param_table)}, build_loop};
const ArenaType track_arena = {{"track", "A straight track with two ends.", AMMON_PARAMS(Params, param_table)},
                               build_track};
const ArenaType no_arena = {{.name = "none", .summary = "No space, for a network that is driven by patterns."},
                            build_empty_arena};
