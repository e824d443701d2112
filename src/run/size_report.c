#include "run/size_report.h"

#include "config/estimates.h"
#include "run/resources.h"
#include "run/sweep_grid.h"
#include "run/time_estimate.h"

typedef struct {
  int rank_count;
  FILE *stream;
  double max_memory_bytes;
  int largest_run_index;
} SizeReport;

static void print_counts(const PhaseConfig *config, FILE *stream) {
  double cell_count = 0, synapse_count = 0;
  for (int n = 0; n < config->population_count; n++) {
    const PopulationSpec *spec = &config->populations[n];
    fprintf(stream, "  %-24s %d %s cells\n", spec->name, spec->size, spec->model.type->name);
    cell_count += spec->size;
  }
  for (int n = 0; n < config->projection_count; n++) {
    const ProjectionSpec *spec = &config->projections[n];
    fprintf(stream, "  %-24s %.0f synapses, %s -> %s, %s\n", spec->name, count_synapses(config, spec), spec->from,
            spec->to, spec->rule.type->name);
    synapse_count += count_synapses(config, spec);
  }
  fprintf(stream, "cells:           %.0f\nsynapses:        %.0f\n", cell_count, synapse_count);
}

static void print_time(TimeEstimate estimate, SizeReport report) {
  double unit = estimate.time < 100 ? 1 : estimate.time < 6000 ? 60 : 3600, time = estimate.time / unit;
  fprintf(report.stream, "run time:        about %.*f %s%s\n", time < 1 ? 2 : time < 10, time,
          unit == 1    ? "s"
          : unit == 60 ? "min"
                       : "h",
          estimate.is_upper_bound ? ", or less if rewards end trials" : "");
  fprintf(report.stream, "useful ranks:    up to %d; twice as many save under 25%% of the time\n",
          estimate.useful_rank_count);
}

static double estimate_peak_memory(const AmmonSimulation *simulation, int rank_count) {
  return estimate_rank_memory(&simulation->config.top_level, simulation->recorder->buffer_bytes, rank_count) +
         dataset_estimate_buffer_bytes(&simulation->recorder->dataset, rank_count);
}

static void print_sizes(const AmmonSimulation *simulation, SizeReport report) {
  const Config *config = &simulation->config;
  AmmonPool *pool = simulation->pool;
  double memory_bytes = estimate_peak_memory(simulation, report.rank_count);
  double checkpoint_bytes = estimate_checkpoint_bytes(&config->top_level);
  double output_bytes =
      recorder_estimate_file_bytes(simulation->recorder) + (config->checkpoint.keep_state ? checkpoint_bytes : 0);
  fprintf(report.stream, "steps:           %lld (%.10g s)\n", (long long)config->step_count,
          (double)config->step_count * config->dt);
  fprintf(report.stream, "memory per rank: %s on %d rank%s\n", format_bytes(pool, memory_bytes), report.rank_count,
          report.rank_count > 1 ? "s" : "");
  fprintf(report.stream, "output:          %s before compression\n", format_bytes(pool, output_bytes));
  fprintf(report.stream, "checkpoint:      %s; three exist while one is written\n",
          format_bytes(pool, checkpoint_bytes));
  print_time(estimate_run_time(simulation, report.rank_count, output_bytes), report);
}

static PetscErrorCode find_largest_run(void *data, AmmonSimulation *simulation, int run_index) {
  SizeReport *report = data;
  const PhaseConfig *config = &simulation->config.top_level;
  double memory_bytes = estimate_peak_memory(simulation, report->rank_count);
  if (memory_bytes > report->max_memory_bytes) {
    report->max_memory_bytes = memory_bytes;
    report->largest_run_index = run_index;
  }
  return check_memory_limit(simulation->context, config, 0, report->rank_count, INFINITY);
}

static PetscErrorCode report_run(void *data, AmmonSimulation *simulation, int run_index) {
  const SizeReport *report = data;
  const PhaseConfig *config = &simulation->config.top_level;
  if (simulation->context->rank > 0) return 0;
  print_counts(config, report->stream);
  print_sizes(simulation, *report);
  return 0;
}

PetscErrorCode print_size_report(const AmmonInput *input, int rank_count, FILE *stream) {
  AmmonContext *context = input->pool->context;
  SweepGrid grid = {};
  if (rank_count < 1) return raise_input_error(context, "rank_count is %d; expected 1 or more", rank_count);
  PetscCall(sweep_grid_read(context_create_scratch(context), input, &grid));
  SizeReport report = {rank_count, stream};
  PetscCall(sweep_grid_visit_all(&grid, find_largest_run, &report));
  PetscCall(sweep_grid_visit_run(&grid, report.largest_run_index, report_run, &report));
  if (grid.run_count > 1 && context->rank == 0)
    fprintf(stream, "sweep:           %d runs, all valid; these figures are of the one that needs the most memory\n",
            grid.run_count);
  return 0;
}
