#include "network/projection.h"

#include "base/scatter.h"
#include "network/axon.h"
#include "network/divergence.h"
#include "network/modulators.h"

// Every SCALE_CHECK_PERIOD updates, the scales beyond SCALE_LIMIT are multiplied into the weights: all in one pass, at
// steps that do not depend on the rank count.
constexpr int SCALE_CHECK_PERIOD = 1024;
constexpr double SCALE_LIMIT = 0x1p10;

// From step t on, the received steps before the next weight update takes effect.
static StepMask mask_constant_steps(const Projection *projection, int t) {
  StepMask updates = projection->learning_steps >> t << t;
  int end = updates ? __builtin_ctzll(updates) + 1 : 64 - __builtin_clzll(projection->driving_steps);
  return projection->axon.rates.received_steps & mask_step_range(t, end);
}

// Fills the buffer with step t and, if possible, later steps; unless it holds that step. Returns the step's lane.
static int transmit_step(Projection *projection, DriveRequest request, int t) {
  const AmmonRuleType *rule = get_rule_type(projection->spec);
  bool with_power = rule->reads_power && (request.is_mean ? rule->at_ticks : has_step(projection->learning_steps, t));
  if (has_step(projection->buffered_steps, t) && !request.is_mean && !with_power)
    return count_steps_before(projection->buffered_steps, t);
  DriveBuffer *buffer = &projection->buffer;
  for (int n = 0; n < buffer->column_count; n++) projection->expanded_drives[buffer->column_targets[n]] = 0;
  buffer->mask = request.mask;
  buffer->power = with_power ? projection->power : nullptr;
  bool is_single = request.is_mean || with_power || request.mask;
  projection->buffered_steps = is_single ? 0 : mask_constant_steps(projection, t);
  synapses_transmit(projection->synapses,
                    channel_get_activity(request.is_mean ? &projection->axon.means : &projection->axon.rates, t),
                    is_single ? 1 : count_steps(projection->buffered_steps), buffer);
  return 0;
}

// The buffer's drives at `lane`, for all targets.
static const float *expand_drives(const Projection *projection, ptrdiff_t lane) {
  const DriveBuffer *buffer = &projection->buffer;
  const float *drives = buffer->drives + lane * buffer->stride;
  scatter_floats(drives, buffer->column_targets, buffer->column_count, projection->expanded_drives);
  return buffer->column_count < 0 ? drives : projection->expanded_drives;
}

// Returns whether all totals are within MAX_DRIVE.
[[gnu::always_inline]] static inline bool add_drives(const Projection *projection, const float *drives,
                                                     const double *scales, bool accumulates, float *restrict total) {
  const double *tonic_weights = projection->rule.tonic_weight;
  float gain = (float)projection->rule.gain, tonic_rate = (float)projection->rule.tonic_rate;
  int count = projection->synapses->target_count, is_in_range = -1;
  for (int i = 0; i < count; i++) {
    float drive = drives[i];
    if (scales) drive *= (float)scales[i];
    if (tonic_weights) drive += tonic_rate * (float)tonic_weights[i];
    total[i] = (accumulates ? total[i] : 0) + gain * drive;
    is_in_range &= -(fabsf(total[i]) <= MAX_DRIVE);
  }
  return is_in_range;
}

// GCC vectorises a loop with two invariant branches, but not all cases of three.
AMMON_VECTORIZED static bool add_scaled_drive(const Projection *projection, const float *drives, bool accumulates,
                                              float *restrict total) {
  const double *scales = projection->synapses->scales;
  return scales ? add_drives(projection, drives, scales, accumulates, total)
                : add_drives(projection, drives, nullptr, accumulates, total);
}

bool sum_drives(Population *population, DriveRequest request, int t, float *total) {
  bool has_input = false, is_in_range = true;
  for (int n = 0; n < population->input_count; n++) {
    Projection *input = population->inputs[n];
    if (input->spec->onto != request.compartment || !(request.is_mean || has_step(input->driving_steps, t))) continue;
    const float *drives = input->axon.local_drives && !request.is_mean
                              ? get_local_drives(input, t)
                              : expand_drives(input, transmit_step(input, request, t));
    is_in_range = add_scaled_drive(input, drives, has_input, total);
    has_input = true;
  }
  if (!has_input) memset(total, 0, (size_t)population->block.count * sizeof *total);
  return is_in_range;
}

static AmmonActivity receive_rule_input(Projection *projection, int t) {
  if (projection->teaching) return channel_get_activity(&projection->axon.teachers, t);
  int arrival_step = t + is_self_associative(projection->spec);
  axon_receive(projection, arrival_step);
  return channel_get_activity(&projection->axon.rates, arrival_step);
}

static void use_tick_signals(const Population *target, AmmonSignals *signals) {
  signals->soma = target->tick.soma;
  if (signals->tuft) signals->tuft = target->tick.tuft;
  signals->plateau = target->tick.plateau_mask;
  signals->tuft_mask = target->tick.tuft_mask;
}

void projection_apply_rule(Projection *projection, int t, const AmmonMoment *moment) {
  const ProjectionSpec *spec = projection->spec;
  const AmmonRuleType *type = get_rule_type(spec);
  bool learns = has_step(projection->learning_steps, t);
  if (!moment->learning || !spec->plastic || !(type->watch || learns)) return;
  Population *target = projection->target;
  const PlateauState *plateaus = target->plateau.cells.state;
  AmmonSignals signals = {.step = moment->step,
                          .rate = target->rate,
                          .soma = target->soma,
                          .tuft = type->reads_tuft ? target->tuft : nullptr,
                          .power = type->reads_power ? projection->power : nullptr,
                          .plateau = plateaus->in_plateau,
                          .plateau_count = plateaus->plateau_count};
  AmmonContext *context = projection->rule.pool->context;
  context->running_rule = &type->type;
  if (learns) {
    AmmonSignals learning_signals = signals;
    bool reads_mean = type->at_ticks && averages_tick_inputs(target->spec);
    learning_signals.pre =
        reads_mean ? channel_get_activity(&projection->axon.means, t) : receive_rule_input(projection, t);
    learning_signals.modulator = get_modulation(projection->modulator, t);
    if (type->at_ticks) use_tick_signals(target, &learning_signals);
    type->learn(&projection->rule, &learning_signals);
    if (moment->step / spec->learning_period % SCALE_CHECK_PERIOD == 0)
      synapses_apply_scales(projection->synapses, SCALE_LIMIT);
  }
  if (type->watch) {
    signals.pre = receive_rule_input(projection, t);
    if (signals.tuft && type->at_ticks && learns) signals.tuft = target->tick.tuft;
    type->watch(&projection->rule, &signals);
  }
  context->running_rule = nullptr;
  if (projection->synapses->has_diverged)
    record_divergence(target, get_projection_cause(projection, INVALID_WEIGHT), moment->step);
}
