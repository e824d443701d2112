// The functions of ammon/rule.h, for any layout.
#include "base/error.h"
#include "base/state.h"
#include "base/timers.h"
#include "synapses/synapses.h"

AMMON_VECTORIZED static void check_finite(AmmonSynapses *synapses, const double *factors) {
  int64_t has_nonfinite = 0;
  for (int i = 0; i < synapses->target_count; i++) has_nonfinite |= !(fabs(factors[i]) < INFINITY);
  synapses->has_diverged |= has_nonfinite != 0;
}

void ammon_add_outer(AmmonRule *rule, const double *post, AmmonActivity pre, double min, double max) {
  check_finite(rule->synapses, post);
  rule->synapses->ops->add_outer(rule->synapses, post, pre, (AmmonSpread){min, max});
}

void ammon_rescale(AmmonRule *rule, const double *factor) {
  AmmonSynapses *synapses = rule->synapses;
  if (!synapses->scales) {
    context_record_error(rule->pool->context, PETSC_ERR_ARG_WRONG,
                         "%s: a rule that calls ammon_rescale must declare `rescales`", rule->type->name);
    return;
  }
  for (int i = 0; i < synapses->target_count; i++) synapses->scales[i] *= factor[i];
  synapses_apply_scales(synapses, 0x1p40);  // rare: the network applies smaller scales together, at fixed steps
}

int ammon_select(AmmonRule *rule, AmmonActivity pre, const int *mask, const AmmonSynapse **selected) {
  return rule->synapses->ops->select(rule->synapses, pre, mask, selected);
}

const AmmonSums *ammon_measure_for_update(AmmonRule *rule, AmmonActivity pre, AmmonActivity update, const int *mask) {
  AmmonSynapses *synapses = rule->synapses;
  int target_count = synapses->target_count;
  AmmonSums *sums = memset(synapses->sums, 0, (size_t)target_count * sizeof *sums);
  synapses->ops->measure(synapses, pre, update, mask, sums);
  for (int i = 0; synapses->scales && i < target_count; i++) sums[i].drive *= synapses->scales[i];
  return sums;
}

const AmmonSums *ammon_measure(AmmonRule *rule, AmmonActivity pre, const int *mask) {
  return ammon_measure_for_update(rule, pre, pre, mask);
}

void ammon_add_to_measured(AmmonRule *rule, const double *post, double min, double max) {
  check_finite(rule->synapses, post);
  rule->synapses->ops->add_to_measured(rule->synapses, post, (AmmonSpread){min, max});
}

void ammon_report_divergence(AmmonRule *rule) { rule->synapses->has_diverged = true; }

// An array of the wrong length or type would give results that depend on the rank count.
static bool check_source_array(const AmmonRule *rule, const void *values) {
  for (const AmmonArray *array = rule->type->arrays; array && array->name; array++) {
    if (state_get_array(rule->state, array) != values || (array->over_source && array->element_type == AMMON_FLOAT))
      continue;
    context_record_error(rule->pool->context, PETSC_ERR_ARG_WRONG,
                         "%s: to be gathered or scattered, %s must be a float * with `.over_source = true`",
                         rule->type->name, array->name);
    return false;
  }
  return true;
}

static void post_source_array(AmmonRule *rule, const float *values) {
  TIME_STATEMENT(TIMER_PACK, exchange_post(&rule->synapses->rule_exchange, values, nullptr));
}

AmmonActivity ammon_gather(AmmonRule *rule, const float *values) {
  if (!check_source_array(rule, values)) return (AmmonActivity){};
  post_source_array(rule, values);
  return exchange_allgather(&rule->synapses->rule_exchange);
}

AmmonActivity ammon_gather_sum(AmmonRule *rule, const float *values, const float *addends, AmmonActivity *sums) {
  if (!check_source_array(rule, values) || !check_source_array(rule, addends)) return *sums = (AmmonActivity){};
  post_source_array(rule, values);
  AmmonActivity activity = ammon_gather(rule, addends);
  float *lanes = (float *)activity.rate;  // the exchange's own buffer
  for (int n = 0; n < activity.count; n++, lanes += activity.stride) lanes[1] += lanes[0];
  *sums = activity_get_lane(activity, 1);
  return activity;
}

static void expand_activity(AmmonBlock block, AmmonActivity pre, float *values) {
  memset(values, 0, (size_t)block.count * sizeof *values);
  for (int n = ammon_find_active_cell(pre, block.first); n < pre.count; n++) {
    int j = ammon_get_active_cell(pre, n) - block.first;
    if (j >= block.count) break;
    values[j] = ammon_get_active_rate(pre, n);
  }
}

void ammon_scatter(const AmmonRule *rule, AmmonActivity pre, float *values) {
  if (check_source_array(rule, values)) TIME_STATEMENT(TIMER_PACK, expand_activity(rule->source, pre, values));
}
