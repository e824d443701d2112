// The costs are in ns, as measured on one core of an AMD Zen 3 with AVX2; tests/bench/estimates.py checks them.
#include "run/time_estimate.h"

#include <unistd.h>

#include "cells/inhibition.h"
#include "config/estimates.h"
#include "record/recordings.h"
#include "run/activity_sample.h"

typedef struct {
  const PhaseConfig *config;
  const PopulationSample *samples;
  int window_length, rank_count;
  bool learns, is_probing;
} CostModel;

// ---- The cost of a step

// Ranks beyond this machine's cores are assumed to be on a network with 2 us a message and 1 GB/s into each rank.
static double get_collective_cost(const CostModel *model, double byte_count) {
  bool is_on_one_node = model->rank_count <= sysconf(_SC_NPROCESSORS_ONLN);
  return (is_on_one_node ? 0.3 : 1) * (2000 * log2(model->rank_count) + byte_count * (1 - 1.0 / model->rank_count));
}

// The steps between those at which the projection transmits.
static double get_transmission_period(const CostModel *model, const ProjectionSpec *spec) {
  const PopulationSpec *target = &model->config->populations[spec->target_index];
  const AmmonRuleType *rule = get_rule_type(spec);
  bool is_read_at_ticks = spec->onto == ONTO_TUFT && !is_driven_by_tuft(target) && (rule->at_ticks || !rule->learn);
  return is_read_at_ticks ? (double)target->tick_period : 1;
}

// The fraction of a population that a predictive map drives; also that of an active source's weights above 0.
static double get_driven_fraction(const CostModel *model, int target_index) {
  const PhaseConfig *config = model->config;
  for (const ProjectionSpec *spec = config->projections; spec < config->projections + config->projection_count; spec++)
    if (spec->target_index == target_index && get_rule_type(spec)->get_discount)
      return fmin(1, 3 * model->samples[spec->source_index].active_fraction);
  return 1;
}

// For each synapse of an active source, per step.
static double get_synapse_cost(const CostModel *model, const ProjectionSpec *spec, double lane_count) {
  const PopulationSpec *target = &model->config->populations[spec->target_index];
  const AmmonRuleType *rule = get_rule_type(spec);
  double period = get_transmission_period(model, spec),
         driven_fraction = get_driven_fraction(model, spec->target_index);
  double update_rate = model->learns && is_plastic(spec) ? 1 / (double)spec->learning_period : 0;
  if (period > 1) return (target->plateau.tuft_gate == AMMON_TUFT_UNGATED ? 1 : driven_fraction) / period;
  double cost = lane_count > 1 ? (1 + 0.04 * lane_count) / lane_count : 0.6;
  if (spec->layout->has_target_rows) cost = 0.5 / lane_count + 0.03;
  if (rule->get_discount)
    cost = cost * fmin(1, 1.5 * driven_fraction) + update_rate * (1 + 10 * fmin(0.1, driven_fraction));
  else if (rule->needs_plateaus)
    cost += update_rate * 3;  // its traces keep more rows active
  else
    cost += update_rate * 0.6;
  bool is_full = spec->mean_afferent_count > 0.95 * model->config->populations[spec->source_index].size;
  return is_full && lane_count == 1 ? cost / 3 : cost;
}

static double get_projection_cost(const CostModel *model, const ProjectionSpec *spec) {
  const PhaseConfig *config = model->config;
  double source_count = config->populations[spec->source_index].size, period = get_transmission_period(model, spec);
  double active_fraction = spec->feedforward_inhibition > 0 ? 1 : model->samples[spec->source_index].active_fraction;
  double active_count = active_fraction * source_count,
         synapse_count = count_synapses(config, spec) / model->rank_count;
  double message_length = PetscMin(model->window_length, get_message_length(&config->schedule, spec));
  bool learns = model->learns && is_plastic(spec);
  double lane_count = learns ? fmin(message_length, (double)spec->learning_period) : message_length;
  double cache_factor = synapse_count > 5e7 ? 1.5 : 1;
  double cost = 150 + cache_factor * active_fraction * synapse_count * get_synapse_cost(model, spec, lane_count);
  cost += (spec->feedforward_inhibition > 0 ? 0.3 : 30 / lane_count) * active_count / period;  // finding the rows
  cost += (0.15 * source_count + 3 * active_count) / period / model->rank_count;               // posting
  cost += (learns ? 2 / (double)spec->learning_period : 0) * config->populations[spec->target_index].size /
          model->rank_count;
  if (learns && get_rule_type(spec)->needs_plateaus)  // the plateaus' update, and the exchange of the rule's traces
    cost += (500 + 8.0 * config->populations[spec->target_index].size / model->rank_count +
             2 * get_collective_cost(model, 6 * active_count)) /
            (double)spec->learning_period;
  if (spec->spike_tau > 0) cost += (source_count + 15 * active_count) / model->rank_count;
  message_length = fmax(message_length, period);
  return cost + (get_collective_cost(model, 4.0 * model->rank_count) +
                 get_collective_cost(model, 4 * active_count * (message_length / period + (period == 1)))) /
                    message_length;
}

static double get_population_cost(const CostModel *model, int index) {
  const PhaseConfig *config = model->config;
  const PopulationSpec *spec = &config->populations[index];
  double step_fraction = model->is_probing ? 1 : model->samples[index].recorded_fraction;
  for (const ProjectionSpec *output = config->projections; output < config->projections + config->projection_count;
       output++) {
    if (output->source_index != index) continue;
    double averaged_count = config->populations[output->target_index].averaged_step_count;
    step_fraction = fmax(step_fraction, fmin(1, averaged_count / get_transmission_period(model, output)));
  }
  if (get_cell_type(spec)->integrates || spec->modulation.noise > 0) step_fraction = 1;
  double cell_cost = model->samples[index].cell_cost + (spec->modulation.noise > 0 ? 16 : 0);
  double cost = 300 + step_fraction * cell_cost * spec->size / model->rank_count;
  const InhibitionType *inhibition = (const InhibitionType *)spec->inhibition.type;
  if (inhibition && (inhibition->get_active_fraction || inhibition->stage.has_feedback))
    cost += 2 * get_collective_cost(model, 8.0 * model->rank_count);
  return cost;
}

static double get_step_cost(const CostModel *model) {
  double cost = 0;
  for (int n = 0; n < model->config->population_count; n++) cost += get_population_cost(model, n);
  for (int n = 0; n < model->config->projection_count; n++)
    cost += get_projection_cost(model, &model->config->projections[n]);
  return cost;
}

// ---- The whole run

static double get_run_cost(const AmmonSimulation *simulation, const PopulationSample *samples, int rank_count) {
  constexpr double startup_cost = 1e8;
  constexpr double wiring_cost = 30;  // per synapse
  const Config *config = &simulation->config;
  const PhaseConfig *top_level = &config->top_level;
  CostModel model = {top_level, samples, config->window, rank_count, .is_probing = true};
  double cost = startup_cost + estimate_map_steps(simulation->recorder) * get_step_cost(&model);
  for (int n = 0; n < top_level->projection_count; n++) {
    const ProjectionSpec *spec = &top_level->projections[n];
    cost += (get_wiring_type(spec)->reads_source ? 15 : 1) * wiring_cost * count_synapses(top_level, spec) / rank_count;
  }
  for (int n = 0; n < config->phases.count; n++) {
    const Phase *phase = config_get_phase(config, n);
    model = (CostModel){phase->config, samples, config->window, rank_count, phase->learn};
    double look_ahead_count = phase->config->motion.traits.look_ahead_rate * config->dt;  // per step
    cost += (double)(phase->end_step - phase->start_step) * (1 + fmin(look_ahead_count, 4)) * get_step_cost(&model);
  }
  return cost;
}

TimeEstimate estimate_run_time(const AmmonSimulation *simulation, int rank_count, double output_bytes) {
  constexpr double output_cost = 5;      // per byte
  constexpr double launcher_cost = 4e8;  // mpirun
  AmmonPool *scratch = context_create_scratch(simulation->context);
  const PopulationSample *samples = sample_populations(simulation, scratch);
  double serial_cost = output_cost * output_bytes, cost = serial_cost + get_run_cost(simulation, samples, 1);
  double total_cost = serial_cost + (rank_count > 1) * launcher_cost + get_run_cost(simulation, samples, rank_count);
  TimeEstimate estimate = {1e-9 * total_cost, 1};
  for (int n = 0; n < simulation->config.phases.count; n++)
    estimate.is_upper_bound |= config_get_phase(&simulation->config, n)->trials.ends_at_reward;
  for (;; estimate.useful_rank_count *= 2) {
    double next_cost = serial_cost + get_run_cost(simulation, samples, 2 * estimate.useful_rank_count);
    if (!(next_cost < 0.75 * cost)) break;
    cost = next_cost;
  }
  pool_destroy(scratch);
  return estimate;
}
