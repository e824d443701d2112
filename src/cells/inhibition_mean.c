// Feedback in proportion to the population's mean rate m: input u = max(0, drive - threshold - I), I = strength * m.
// With the last step's m, that overshoots if leak * (1 + strength * peak) > 1, and oscillates above 2. The implicit
// solver adds the change of m that this step will cause, by the smallest factor k that prevents any overshoot:
//   I = strength * m + k (mean u - mean v),  k = max(0, leak * (1 + strength * peak) - 1)
// v follows u as the rate does, so the added term is 0 in a steady state.
#include "cells/inhibition.h"
#include "parallel/reductions.h"

enum { IMPLICIT, EXPLICIT };

typedef struct {
  double strength, threshold;
  int solver;
  double leak, implicit_gain;  // derived
} Params;

typedef struct {
  float *filtered_input;
} State;

static const AmmonParam param_table[] = {
    AMMON_PARAM(Params, strength, "", nullptr, "gain of the feedback", AMMON_NOT_NEGATIVE, AMMON_LIVE),
    AMMON_PARAM(Params, threshold, "", "0", "constant subtracted from the drive", AMMON_LIVE),
    AMMON_PARAM(Params, solver, "", "implicit",
                "implicit is stable at any strength; explicit reads the last step's rates, and oscillates if strength "
                "exceeds about 2 tau / dt",
                AMMON_CHOICES("implicit", "explicit"), AMMON_LIVE, .since = 2, .earlier_default = "explicit"),
    {}};

static const AmmonArray array_table[] = {AMMON_ARRAY(State, filtered_input, AMMON_ACTIVITY, "1",
                                                     "input after inhibition, filtered as the rate is", .since = 2),
                                         {}};

static void resolve(void *data, double leak, double peak) {
  Params *params = data;
  params->leak = leak;
  params->implicit_gain = params->solver == IMPLICIT ? fmax(0, leak * (1 + params->strength * peak) - 1) : 0;
}

// Solves threshold = base + k * mean(max(0, drive - threshold)) by Newton's method, and writes the inputs. The equation
// is piecewise linear, so the solution is exact once the set of active cells stops changing.
static void solve_threshold(const AmmonCells *cells, double base, double threshold, float *input) {
  constexpr int max_iteration_count = 50;
  double k = ((const Params *)cells->params)->implicit_gain, active_fraction = -1;
  for (int iteration = 0; iteration < max_iteration_count; iteration++) {
    apply_threshold(cells->soma, cells->block.count, (float)threshold, 1, input);
    PopulationActivity activity = compute_population_activity(cells->context, cells->block, input);
    if (activity.active_fraction == active_fraction) return;
    active_fraction = activity.active_fraction;
    threshold += (base + k * activity.mean - threshold) / (1 + k * active_fraction);
  }
}

AMMON_VECTORIZED static void filter_inputs(float *restrict filtered_input, const float *input, int count, float leak) {
  for (int i = 0; i < count; i++) filtered_input[i] = ammon_relax(filtered_input[i], input[i], leak);
}

static void fire(AmmonCells *cells, const AmmonMoment *moment, float *rate) {
  const Params *params = cells->params;
  float *filtered_input = ((State *)cells->state)->filtered_input;
  double threshold = params->threshold + params->strength * compute_population_mean(cells->context, cells->block, rate);
  if (params->implicit_gain > 0) {
    double filtered_mean = compute_population_mean(cells->context, cells->block, filtered_input);
    solve_threshold(cells, threshold - params->implicit_gain * filtered_mean, threshold, rate);
  } else {
    apply_threshold(cells->soma, cells->block.count, (float)threshold, 1, rate);
  }
  if (params->solver == IMPLICIT) filter_inputs(filtered_input, rate, cells->block.count, (float)params->leak);
}

const InhibitionType mean_inhibition = {
    {{"mean", "input = max(0, drive - threshold - strength * the population's mean rate).",
      AMMON_PARAMS(Params, param_table), AMMON_STATE(State, array_table)},
     .has_feedback = true,
     .fire = fire},
    .resolve = resolve};
