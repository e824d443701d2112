// Motions along a loop or a track.
#include "world/motion.h"

constexpr double ROUNDING_TOLERANCE = 1e-9;  // m; prevents rounding from adding a step to a lap

enum { FORWARD, BACKWARD };
enum { TURN, RESTART };

typedef struct {
  SpeedParams speed_params;
  int direction, ends;
} Params;

static void set_direction(AmmonPose *pose, int direction) {
  pose->direction = direction;
  pose->heading = direction > 0 ? 0 : AMMON_PI;
}

// Moves in the pose's direction, and returns how many times an end was reached.
static int move_along_line(AmmonPose *pose, double distance, double length, bool reverses_at_ends) {
  double distance_from_start = (pose->direction > 0 ? pose->position.x : length - pose->position.x) + distance;
  double end_count = fmin(floor((distance_from_start + ROUNDING_TOLERANCE) / length), 1e6);
  distance_from_start = fmin(fmax(0, distance_from_start - end_count * length), length);
  if (reverses_at_ends && (int)end_count % 2) set_direction(pose, -pose->direction);
  pose->position.x = pose->direction > 0 ? distance_from_start : length - distance_from_start;
  return (int)end_count;
}

static const AmmonParam run_params[] = {
    AMMON_INCLUDE(offsetof(Params, speed_params), speed_param_table),
    AMMON_PARAM(Params, direction, "", "forward", "forward is toward larger x", AMMON_CHOICES("forward", "backward")),
    AMMON_PARAM(Params, ends, "", "turn", "at the end of a track: reverse, or restart from the other end",
                AMMON_CHOICES("turn", "restart")),
    {}};

static void apply_commanded_direction(const Params *params, AnimalState *animal) {
  int commanded_direction = params->direction == FORWARD ? 1 : -1;
  set_direction(&animal->pose,
                animal->commanded_direction == commanded_direction ? animal->pose.direction : commanded_direction);
  animal->commanded_direction = commanded_direction;
}

static void start_run(const MotionContext *context, AnimalState *animal, AmmonRandom *random) {
  const Params *params = context->params;
  apply_commanded_direction(params, animal);
  if (params->direction == BACKWARD && animal->pose.position.x == 0) animal->pose.position.x = context->arena->high.x;
  animal->pose.speed = params->speed_params.speed;
}

static void move_run(const MotionContext *context, AnimalState *animal, AmmonRandom *random) {
  const Params *params = context->params;
  AmmonPose *pose = &animal->pose;
  bool reverses_at_ends = params->ends == TURN && context->arena->period == 0;
  if (!reverses_at_ends) animal->commanded_direction = 0;
  apply_commanded_direction(params, animal);
  pose->speed = draw_speed(&params->speed_params, context->dt, animal, random);
  add_laps(pose, move_along_line(pose, pose->speed * context->dt, context->arena->high.x, reverses_at_ends));
}

static void describe_run(const void *data, const AmmonArena *arena, MotionTraits *traits) {
  const Params *params = data;
  describe_speed(params, arena, traits);
  if (params->ends == RESTART || arena->period > 0) traits->heading = params->direction == FORWARD ? 0 : AMMON_PI;
}

static const AmmonParam walk_params[] = {
    AMMON_PARAM(SpeedParams, speed, "m/s", "0.2", "standard deviation of the velocity, whose mean is 0",
                .unit_threshold = 5, AMMON_RANGE(0, 100)),
    AMMON_PARAM(SpeedParams, speed_tau, "s", "1", "correlation time of the velocity", AMMON_POSITIVE),
    {}};

static void move_walk(const MotionContext *context, AnimalState *animal, AmmonRandom *random) {
  const SpeedParams *params = context->params;
  AmmonPose *pose = &animal->pose;
  double z = ammon_drift(animal->speed_noise, ammon_exp(-context->dt / params->speed_tau), ammon_normal(random));
  set_direction(pose, z < 0 ? -1 : 1);
  pose->speed = params->speed * fabs(z);
  move_along_line(pose, pose->speed * context->dt, context->arena->high.x, context->arena->period == 0);
  animal->speed_noise = pose->direction * fabs(z);  // the end of a track reverses the velocity
  animal->commanded_direction = 0;
}

// The mean of |v| for a normal velocity.
static void describe_walk(const void *params, const AmmonArena *arena, MotionTraits *traits) {
  traits->mean_speed = sqrt(2 / AMMON_PI) * ((const SpeedParams *)params)->speed;
}

const MotionType run_motion = {{"run", "Laps of a loop or a track.", AMMON_PARAMS(Params, run_params)},
                               .supported_arenas = ARENA_LINE,
                               .describe = describe_run,
                               .start = start_run,
                               .move = move_run};
const MotionType walk_motion = {{"walk", "A random walk along a loop or a track, with no preferred direction.",
                                 AMMON_PARAMS(SpeedParams, walk_params)},
                                .supported_arenas = ARENA_LINE,
                                .describe = describe_walk,
                                .move = move_walk};
