// The successor representation, learned at dendritic plateaus (after Lee 2020, arXiv:2006.11975).
// At a tick, K steps after the inputs were x_old = gain * the CA3 rates, each cell i in a plateau does
//   delta_i = C_i + gamma^K a_i - sum_j W_ij x_old_j
//   W_ij    = max(0, W_ij + f_i eta delta_i e_j / (eps + sum_j x_old_j^2))
// C_i = (1 - gamma) sum_n gamma^n teacher(n) over those steps, or the plain sum without `normalise`. a_i, the tuft's
// drive, estimates the map's current value, and f_i is the annealing factor. The eligibility e_j is x_old_j plus the
// decayed e_j of the previous tick. Lee gives the error and the update with e = x_old; the rest is ours.
#include <string.h>

#include "base/distribution.h"
#include "base/timers.h"
#include "rules/anneal.h"
#include "rules/rules.h"

enum { TUFT, TIED };

typedef struct {
  AmmonDistribution horizon;
  double discount, trace_tau, eta, eps, teacher_weight, max_ratio;
  int ta;
  bool normalise;
  Anneal anneal;

  // Derived.
  double source_amplitude, max_initial_weight;
  bool measures_amplitude;
} Params;

typedef struct {
  float *earlier_rate, *decayed_trace, *peak_source_rate;
  double *teaching, *completed_teaching, *teacher_x, *teacher_y;
  int *teacher;
  double *td_target;       // scratch
  double *tick_discounts;  // [target]: gamma^K, if `horizon` varies
} State;

static const AmmonParam param_table[] = {
    AMMON_PARAM(Params, horizon, "s", "auto", "time over which the future is discounted by 1/e; auto is 1 s",
                AMMON_POSITIVE),
    AMMON_PARAM(Params, discount, "", "auto", "alternative to horizon: gamma, the discount per step",
                AMMON_RANGE_EXCLUSIVE(0, 0.999999)),
    AMMON_PARAM(Params, trace_tau, "s", "auto",
                "time constant of the eligibility trace; auto is 0.6 horizons in a continuous arena, else 0. At 0 the "
                "rule is Lee's TD(0), and every other auto takes the value for that form",
                AMMON_NOT_NEGATIVE, .since = 2, .earlier_default = "0"),
    AMMON_PARAM(Params, eta, "", "auto", "learning rate per plateau; auto is 0.4, or up to 0.7 with a trace",
                AMMON_RANGE(0, 1.99), AMMON_LIVE, .since = 2, .earlier_default = "0.4"),
    AMMON_PARAM(Params, eps, "", "auto",
                "regulariser of the update's norm; auto is the afferent count times the source's mean x_old^2",
                AMMON_NOT_NEGATIVE, AMMON_LIVE),
    AMMON_PARAM(Params, teacher_weight, "", "auto",
                "initial weight of the teacher, source i mod size, which replaces an afferent if the wiring omits it, "
                "though never a listed source or weight; auto is up to 0.25",
                AMMON_NOT_NEGATIVE),
    AMMON_PARAM(Params, ta, "", "tuft",
                "the next state's value: the tuft's drive, or these weights times the current rates",
                AMMON_CHOICES("tuft", "tied")),
    AMMON_PARAM(Params, normalise, "", "true", "learn the discounted mean of the future rate; false learns the sum"),
    AMMON_PARAM(Params, max_ratio, "", "auto",
                "the run stops as diverged if a map exceeds this multiple of its largest possible true or initial "
                "value; auto is 5, or 1000 if the target has a further input",
                AMMON_POSITIVE, AMMON_LIVE, .since = 2, .earlier_default = "1e9"),
    AMMON_INCLUDE(offsetof(Params, anneal), anneal_params),
    {}};

static const AmmonArray array_table[] = {
    AMMON_ARRAY(State, earlier_rate, AMMON_ACTIVITY, "1", "x_old: source rate at the last tick", .over_source = true),
    AMMON_ARRAY(State, teaching, AMMON_ACTIVITY, "1", "C: discounted rate of the teacher since the last tick"),
    AMMON_ARRAY(State, decayed_trace, AMMON_ACTIVITY, "1", "eligibility from the ticks before the last",
                .over_source = true, .since = 2),
    AMMON_ARRAY(State, completed_teaching, AMMON_ACTIVITY, "1", "C, while an averaged tick is still to come",
                .since = 2),
    AMMON_ARRAY(State, peak_source_rate, AMMON_LEARNED, "1", "largest rate of any source cell at a tick", .since = 2),
    AMMON_ARRAY(State, teacher, AMMON_CONSTANT, "1", "source cell whose future is learned", .is_named_by_target = true),
    AMMON_ARRAY(State, teacher_x, AMMON_CONSTANT, "m", "x of the teacher's centre", .is_named_by_target = true,
                .depends_on_context = true),
    AMMON_ARRAY(State, teacher_y, AMMON_CONSTANT, "m", "y of the teacher's centre", .is_named_by_target = true,
                .is_planar = true, .depends_on_context = true),
    {}};

// A longer horizon makes the map lower and wider, so the defaults of both forms scale with it, or with the longest.
static void resolve_td0_defaults(Params *params, const AmmonRuleSettings *settings, double horizon_scale) {
  double weight = (1 - 1 / horizon_scale) / settings->mean_afferent_count;
  resolve_auto_weight(settings, weight, weight);
  resolve_auto(&params->teacher_weight, 0.25 / horizon_scale);
  resolve_auto(&params->eta, 0.4);
  resolve_anneal(&params->anneal, DEFAULT_ANNEAL);
  resolve_auto(settings->plateau_interval, 0.5 * horizon_scale);
  resolve_auto(settings->plateau_threshold, 0.01 / horizon_scale);
}

// A field that is crossed quickly needs more frequent ticks, and makes a lower map.
static void resolve_trace_defaults(Params *params, const AmmonRuleSettings *settings, double horizon_scale) {
  constexpr double default_width = 0.08;           // m, for a source without one
  constexpr double reference_crossing_time = 0.4;  // s per width
  constexpr double min_field_scale = 0.125;
  double width = settings->source_field_width > 0 ? settings->source_field_width : default_width;
  double field_scale = fmax(min_field_scale, fmin(1, width / (reference_crossing_time * settings->speed) + 1e-9));
  resolve_auto_weight(settings, 0, 0);
  resolve_auto(&params->teacher_weight, 0.25 * field_scale / horizon_scale / (settings->gain > 0 ? settings->gain : 1));

  // Only a source with fields reaches its nominal peak. A phase that lowers the gain must not close the gate for good.
  params->measures_amplitude = settings->source_field_width == 0;
  if (params->measures_amplitude && isnan(*settings->plateau_threshold))
    *settings->plateau_threshold_reference = settings->source_amplitude;
  double gain_scale =
      settings->gain > 0 && settings->gain < settings->top_level_gain ? settings->gain / settings->top_level_gain : 1;
  resolve_auto(settings->plateau_threshold,
               0.025 * field_scale / horizon_scale * settings->source_amplitude * gain_scale);

  resolve_auto(settings->plateau_interval, fmax(settings->min_plateau_interval, 0.5 * horizon_scale * field_scale));
  double interval = fmax(*settings->plateau_interval, settings->dt);
  double interval_scale = fmin(1, interval / (0.5 * horizon_scale));
  resolve_anneal(&params->anneal, (Anneal){ANNEAL_DELAYED, 25 * horizon_scale / interval_scale, 0.02});
  if (isnan(*settings->plateau_probability))
    resolve_auto(settings->plateau_familiar_after, 200 * horizon_scale / interval_scale);
  resolve_auto(settings->plateau_probability, 1);
  if (*settings->tuft_gate < 0) *settings->tuft_gate = AMMON_TUFT_GATED_BY_SOMA;

  // A constant input has e = x / (1 - decay), and the update is stable while eta e / x is at most 2.
  double trace_tau = isnan(params->trace_tau) ? 0.6 * params->horizon.likely_range.high : params->trace_tau;
  resolve_auto(&params->eta, fmin(0.7 * interval_scale, 2 * ammon_leak(interval, trace_tau)));
  bool is_stable = params->eta <= 2 * ammon_leak(interval, trace_tau);
  resolve_auto(&params->trace_tau, is_stable ? trace_tau : -interval / ammon_log(1 - params->eta / 2));
}

static void check(void *data, const AmmonRuleSettings *settings, AmmonVerdict *verdict) {
  Params *params = data;
  if (!isnan(params->horizon.range.low) && !isnan(params->discount))
    ammon_refuse(verdict, "discount", "give a horizon or a discount, not both");
  if (settings->onto_tuft) ammon_refuse(verdict, "type", "plateau_td is for a projection onto the soma");
  if (params->ta == TUFT && !settings->target_has_tuft)
    ammon_refuse(verdict, "ta", "no projection ends on the target's tuft; add one with `onto: tuft`, or set ta: tied");
  if (isnan(params->horizon.range.low))
    params->horizon =
        make_constant_distribution(isnan(params->discount) ? 1 : -settings->dt / ammon_log(params->discount));
  if (!ammon_varies(&params->horizon))
    resolve_auto(&params->discount, ammon_exp(-settings->dt / params->horizon.range.low));
  if (*settings->feedforward_inhibition > 0)
    ammon_refuse(verdict, "", "plateau_td needs inputs that are never negative, so no feedforward_inhibition");
  reject_negative_weights(settings, verdict);
  if (!settings->is_continuous) resolve_auto(&params->trace_tau, 0);
  (params->trace_tau == 0 ? resolve_td0_defaults : resolve_trace_defaults)(params, settings,
                                                                           fmax(1, params->horizon.likely_range.high));
  resolve_auto(&params->max_ratio, settings->target_has_other_drive ? 1000 : 5);
  params->source_amplitude = settings->source_amplitude;
  params->max_initial_weight = settings->weight->high;
  if (params->ta == TIED && *settings->plateau_gate < 0) *settings->plateau_gate = AMMON_GATE_SOMA;
}

static void assign_teachers(const AmmonRule *rule) {
  const State *state = rule->state;
  for (int i = 0; i < rule->target.count; i++) {
    ptrdiff_t teacher = state->teacher[i] = get_teacher_index(rule, rule->target.first + i);
    state->teacher_x[i] = rule->source_centres ? rule->source_centres[2 * teacher] : NAN;
    state->teacher_y[i] = rule->source_centres ? rule->source_centres[2 * teacher + 1] : NAN;
  }
}

static void setup(AmmonRule *rule) {
  State *state = rule->state;
  state->td_target = AMMON_NEW(rule->pool, double, rule->target.count);
  rule->source_peak_rates = state->peak_source_rate;
  assign_teachers(rule);
}

// Sets the teacher's weight. If the wiring omits the teacher and is not listed, the teacher replaces another afferent.
static void wire_teacher(const AmmonRule *rule, AmmonAfferents *afferents) {
  int teacher = get_teacher_index(rule, afferents->target);
  int index = afferents->count && !afferents->is_listed ? afferents->target % afferents->count : -1;
  for (int n = 0; n < afferents->count; n++)
    if (afferents->source[n] == teacher) index = n;
  if (index < 0) return;
  afferents->source[index] = teacher;
  afferents->weight[index] = ((const Params *)rule->wiring_params)->teacher_weight;
}

static double compute_discount_power(double discount, int64_t step_count) {
  return step_count == 0 ? 1 : step_count == 1 ? discount : ammon_exp((double)step_count * ammon_log(discount));
}

static double get_scale(const Params *params, double discount) { return params->normalise ? 1 - discount : 1; }

static void enter(AmmonRule *rule) {
  const Params *params = rule->params;
  State *state = rule->state;
  if (rule->source_centres) assign_teachers(rule);
  if (!ammon_varies(&params->horizon)) return;
  if (!rule->discounts) {
    rule->discounts = AMMON_NEW(rule->pool, double, rule->target.count);
    rule->discount_scales = AMMON_NEW(rule->pool, double, rule->target.count);
    state->tick_discounts = AMMON_NEW(rule->pool, double, rule->target.count);
  }
  ammon_fill_values(&params->horizon, rule->stream, rule->target, rule->discounts);
  for (int i = 0; i < rule->target.count; i++) {
    rule->discounts[i] = ammon_exp(-rule->dt / rule->discounts[i]);
    rule->discount_scales[i] = get_scale(params, rule->discounts[i]);
    state->tick_discounts[i] = compute_discount_power(rule->discounts[i], ammon_steps(rule->interval, rule->dt));
  }
}

static double get_discount(const AmmonRule *rule, double *scale) {
  const Params *params = rule->params;
  *scale = get_scale(params, params->discount);
  return params->discount;
}

static double get_teaching_factor(const Params *params, double discount, int64_t steps_since_tick) {
  return get_scale(params, discount) * compute_discount_power(discount, steps_since_tick);
}

// An averaged tick describes the moment `lag` steps earlier, so the interval of C ends there.
static void watch(AmmonRule *rule, const AmmonSignals *signals) {
  const Params *params = rule->params;
  const State *state = rule->state;
  int64_t steps_since_tick = (signals->step + rule->lag) % ammon_steps(rule->interval, rule->dt);
  for (int i = 0; rule->lag && !steps_since_tick && i < rule->target.count; i++) {
    state->completed_teaching[i] = state->teaching[i];
    state->teaching[i] = 0;
  }
  if (!rule->discounts) {
    add_teacher_rates(rule, signals->pre, get_teaching_factor(params, params->discount, steps_since_tick),
                      state->teaching);
    return;
  }
  double *rates = memset(rule->factor, 0, (size_t)rule->target.count * sizeof(double));
  add_teacher_rates(rule, signals->pre, 1, rates);
  for (int i = 0; i < rule->target.count; i++)
    if (rates[i] != 0)
      state->teaching[i] += get_teaching_factor(params, rule->discounts[i], steps_since_tick) * rates[i];
}

typedef struct {
  double square_sum, max;
} RateStatistics;

static RateStatistics compute_statistics(AmmonActivity activity) {
  double square_sum = 0;
  float max_rate = 0;
  for (int n = 0; n < activity.count; n++) {
    float rate = ammon_get_active_rate(activity, n);
    square_sum += (double)rate * rate;
    max_rate = max_rate > rate ? max_rate : rate;
  }
  return (RateStatistics){square_sum, max_rate};
}

// td_target = C + gamma^K a. C is then reset.
AMMON_VECTORIZED static void compute_td_targets(AmmonRule *rule, const AmmonSignals *signals) {
  const Params *params = rule->params;
  const State *state = rule->state;
  double gamma_k = compute_discount_power(params->discount, ammon_steps(rule->interval, rule->dt)), gain = rule->gain;
  double *teaching = rule->lag ? state->completed_teaching : state->teaching;
  const AmmonSums *tied_sums = params->ta == TIED ? ammon_measure(rule, signals->pre, signals->plateau) : nullptr;
  for (int i = 0; i < rule->target.count; i++) {
    if (rule->discounts) gamma_k = state->tick_discounts[i];
    state->td_target[i] = teaching[i] + gamma_k * (tied_sums ? gain * tied_sums[i].drive : signals->tuft[i]);
    teaching[i] = 0;
  }
}

// rule->factor = f eta delta gain / norm, or 0 without a plateau.
AMMON_VECTORIZED static void compute_weight_steps(AmmonRule *rule, const AmmonSignals *signals,
                                                  const AmmonSums *predicted_sums, RateStatistics previous_rates) {
  const Params params = *(const Params *)rule->params;
  const double *td_target = ((const State *)rule->state)->td_target;
  double *post = rule->factor, gain = rule->gain, eta = signals->modulator * params.eta;
  double mean_square = isnan(params.eps) ? previous_rates.square_sum / rule->source.size : 0;
  double eps = isnan(params.eps) ? 0 : params.eps;
  for (int i = 0; i < rule->target.count; i++) {
    double norm = eps + gain * gain * (rule->afferent_counts[i] * mean_square + predicted_sums[i].power);
    double delta = td_target[i] - gain * predicted_sums[i].drive;
    double change = eta * compute_annealing_factor(params.anneal, signals->plateau_count[i]) * delta * gain / norm;
    post[i] = signals->plateau[i] && norm > 0 ? change : 0;
  }
}

// The true map is a mean of the teacher's rates, so it never exceeds the source's largest rate, which this
// also updates.
static void check_map_bound(AmmonRule *rule, const int *plateau_mask, const AmmonSums *predicted_sums,
                            RateStatistics previous_rates) {
  const Params *params = rule->params;
  float *peak_rates = ((const State *)rule->state)->peak_source_rate;
  double gain = fabs(rule->gain),
         sum_scale = params->normalise ? 1 : 1 / ammon_leak(rule->dt, params->horizon.range.high);
  double max_true_ratio = params->max_ratio * fmax(sum_scale, gain * fmax(1, params->teacher_weight));
  double max_initial_ratio = params->max_ratio * gain * params->max_initial_weight;
  float peak_rate = (float)previous_rates.max;
  if (rule->target.count && peak_rates[0] >= peak_rate)  // all cells hold the same value
    peak_rate = peak_rates[0];
  else
    for (int i = 0; i < rule->target.count; i++) peak_rates[i] = peak_rate;
  double max_true_drive = max_true_ratio * fmax(peak_rate, params->source_amplitude);
  bool has_diverged = false;
  for (int i = 0; i < rule->target.count; i++) {
    double excess = gain * predicted_sums[i].drive - max_true_drive;
    if (excess > 0 && plateau_mask[i])
      has_diverged |= excess > max_initial_ratio * sqrt(rule->afferent_counts[i] * predicted_sums[i].power);
  }
  if (has_diverged) ammon_report_divergence(rule);
}

// Small values become 0, so that an update visits only the rows of recently active sources.
static void decay_trace(const AmmonRule *rule, AmmonActivity eligibility, double max_rate) {
  const Params *params = rule->params;
  const State *state = rule->state;
  constexpr double min_cutoff = 1e-6;
  double amplitude = params->measures_amplitude ? fmin(max_rate, params->source_amplitude) : params->source_amplitude;
  float decay = (float)ammon_exp(-rule->interval / params->trace_tau),
        cutoff = (float)fmax(min_cutoff, 0.1 * amplitude);
  int end = ammon_find_active_cell(eligibility, rule->source.first + rule->source.count);
  for (int n = ammon_find_active_cell(eligibility, rule->source.first); n < end; n++) {
    float trace = decay * ammon_get_active_rate(eligibility, n);
    state->decayed_trace[ammon_get_active_cell(eligibility, n) - rule->source.first] = trace > cutoff ? trace : 0;
  }
}

static void learn(AmmonRule *rule, const AmmonSignals *signals) {
  const State *state = rule->state;
  bool has_trace = ((const Params *)rule->params)->trace_tau > 0;
  compute_td_targets(rule, signals);
  AmmonActivity eligibility = {};
  AmmonActivity previous_activity =
      has_trace ? ammon_gather_sum(rule, state->earlier_rate, state->decayed_trace, &eligibility)
                : ammon_gather(rule, state->earlier_rate);
  RateStatistics previous_rates = compute_statistics(previous_activity);
  const AmmonSums *predicted_sums =
      ammon_measure_for_update(rule, previous_activity, has_trace ? eligibility : previous_activity, signals->plateau);
  check_map_bound(rule, signals->plateau, predicted_sums, previous_rates);
  compute_weight_steps(rule, signals, predicted_sums, previous_rates);
  ammon_add_to_measured(rule, rule->factor, 0, INFINITY);
  if (has_trace) TIME_STATEMENT(TIMER_PACK, decay_trace(rule, eligibility, previous_rates.max));
  ammon_scatter(rule, signals->pre, state->earlier_rate);
}

const AmmonRuleType plateau_td_rule = {
    {"plateau_td", "Temporal-difference learning, gated by plateaus, of the future rate of one source cell.",
     AMMON_PARAMS(Params, param_table), AMMON_STATE(State, array_table)},
    .at_ticks = true,
    .needs_plateaus = true,
    .reads_tuft = true,
    .reads_centres = true,
    .reads_modulator = true,
    .check = check,
    .setup = setup,
    .enter = enter,
    .wire = wire_teacher,
    .watch = watch,
    .learn = learn,
    .get_discount = get_discount};
