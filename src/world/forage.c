// Random foraging: the heading diffuses, and the animal reflects from walls.
#include "world/motion.h"

enum { MIRROR, RANDOM };
constexpr int MAX_REDRAW_COUNT = 64;

typedef struct {
  SpeedParams speed_params;
  double heading, turning, turning_tau, avoid;
  int bounce;
} Params;

static const AmmonParam param_table[] = {
    AMMON_INCLUDE(offsetof(Params, speed_params), speed_param_table),
    AMMON_PARAM(Params, heading, "rad", "auto", "initial heading; auto is random", .unit_threshold = 7),
    AMMON_PARAM(Params, turning, "rad/sqrt(s)", "1.4142", "the heading's variance grows by its square each second",
                AMMON_RANGE(0, 1000)),
    AMMON_PARAM(Params, turning_tau, "s", "0", "correlation time of the turning rate; above 0 the path is smooth",
                AMMON_RANGE(0, 100)),
    AMMON_PARAM(Params, avoid, "m", "0", "distance at which the animal starts to turn away from a wall",
                AMMON_NOT_NEGATIVE),
    AMMON_PARAM(Params, bounce, "", "mirror", "the new heading when a step would intersect a wall",
                AMMON_CHOICES("mirror", "random")),
    {}};

// The exact integral over one step of a turning rate that is white, or an Ornstein-Uhlenbeck process.
static double draw_turn(const Params *params, double dt, AnimalState *animal, AmmonRandom *random) {
  double tau = params->turning_tau;
  if (tau == 0) return params->turning * sqrt(dt) * ammon_normal(random);
  double decay = ammon_exp(-dt / tau), previous_noise = animal->turn_noise, tanh_half_step = (1 - decay) / (1 + decay);
  animal->turn_noise = ammon_drift(previous_noise, decay, ammon_normal(random));
  // The conditional mean, given the turning rate at both ends of the step.
  double mean = (previous_noise + animal->turn_noise) * tanh_half_step * sqrt(tau / 2);
  return params->turning * (mean + sqrt(fmax(0, dt - 2 * tau * tanh_half_step)) * ammon_normal(random));
}

// Within `avoid` of a wall, the heading's angle toward the wall decays, at a rate that rises as the distance falls.
static double compute_avoidance_turn(const Params *params, const MotionContext *context, const AmmonPose *pose) {
  AmmonPoint wall_offset =
      ammon_subtract_points(find_nearest_wall_point(context->arena, pose->position), pose->position);
  AmmonPoint heading_vector = ammon_make_unit_vector(pose->heading);
  double distance = ammon_get_length(wall_offset), normal_component = ammon_dot(heading_vector, wall_offset);
  double tangential_component = ammon_cross(wall_offset, heading_vector);
  if (distance >= params->avoid || normal_component <= 0) return 0;
  double rate = 4 * pose->speed * (1 / distance - 1 / params->avoid);
  return copysign(ammon_atan2(normal_component, fabs(tangential_component)), tangential_component) *
         (1 - ammon_exp(-rate * context->dt));
}

// Advances `pose` by one step and returns nullptr, or leaves it unchanged and returns the blocking wall.
static const AmmonWall *try_step(const MotionContext *context, AmmonPose *pose) {
  AmmonPoint destination =
      ammon_add_scaled(pose->position, ammon_make_unit_vector(pose->heading), pose->speed * context->dt);
  const AmmonWall *wall =
      find_blocking_wall(context->arena->walls, context->arena->wall_count, pose->position, destination);
  if (!wall) pose->position = destination;
  return wall;
}

static void start_forage(const MotionContext *context, AnimalState *animal, AmmonRandom *random) {
  const Params *params = context->params;
  animal->pose.heading =
      ammon_wrap(isnan(params->heading) ? 2 * AMMON_PI * ammon_uniform(random) : params->heading, 2 * AMMON_PI);
  animal->pose.speed = params->speed_params.speed;
}

static void move_forage(const MotionContext *context, AnimalState *animal, AmmonRandom *random) {
  const Params *params = context->params;
  AmmonPose *pose = &animal->pose;
  pose->speed = draw_speed(&params->speed_params, context->dt, animal, random);
  pose->heading += draw_turn(params, context->dt, animal, random);
  if (params->avoid > 0) {  // only if the step is then unblocked: in an acute corner it would undo every reflection
    AmmonPose turned_pose = *pose;
    turned_pose.heading += compute_avoidance_turn(params, context, pose);
    if (!try_step(context, &turned_pose)) pose->heading = turned_pose.heading;
  }
  const AmmonWall *wall = try_step(context, pose);
  if (wall && params->bounce == MIRROR)
    pose->heading = 2 * ammon_get_angle(ammon_subtract_points(wall->b, wall->a)) - pose->heading;
  for (int redraw = 0; wall && params->bounce == RANDOM && redraw < MAX_REDRAW_COUNT; redraw++) {
    pose->heading = 2 * AMMON_PI * ammon_uniform(random);
    wall = try_step(context, pose);
  }
  pose->heading = ammon_wrap(pose->heading, 2 * AMMON_PI);
}

const MotionType forage_motion = {{"forage", "Random foraging over a floor.", AMMON_PARAMS(Params, param_table)},
                                  .supported_arenas = ARENA_FLOOR,
                                  .describe = describe_speed,
                                  .start = start_forage,
                                  .move = move_forage};
