#include "world/motion.h"

typedef struct {
  double heading;
} Params;

static const AmmonParam param_table[] = {
    AMMON_PARAM(Params, heading, "rad", "0", "heading of the animal", .unit_threshold = 7), {}};

static void set_still_pose(const MotionContext *context, AnimalState *animal, AmmonRandom *random) {
  const Params *params = context->params;
  animal->pose.heading = ammon_wrap(params->heading, 2 * AMMON_PI);
  animal->pose.speed = 0;
}

static void describe_still(const void *params, const AmmonArena *arena, MotionTraits *traits) {
  traits->heading = ammon_wrap(((const Params *)params)->heading, 2 * AMMON_PI);
}

const MotionType still_motion = {{"still", "The animal is stationary.", AMMON_PARAMS(Params, param_table)},
                                 .supported_arenas = ARENA_NONE | ARENA_LINE | ARENA_FLOOR | ARENA_GRAPH,
                                 .describe = describe_still,
                                 .start = set_still_pose,
                                 .move = set_still_pose};
