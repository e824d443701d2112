// Maps from probes with frozen weights.
#include "record/coordinates.h"
#include "record/recordings.h"

typedef struct {
  CellSelection cells;
  Series *series;  // nullptr if the population has no map
  float *row;      // [cell][bin]
  bool has_invalid_bins;
} MapBuffer;

// One recording takes the maps of all populations, so that they share a probe.
typedef struct MapRecording {
  Recording base;
  SnapshotTimes times;
  Probe probe;
  BinAxes bin_axes;
  MapBuffer *buffers;  // [population]
} MapRecording;

int64_t get_next_map_step(const Recording *recording, int64_t step) {
  double interval_count = recording->recorder->settings.maps.count - 1;
  double step_count = (double)recording->recorder->network->config->step_count;
  if (interval_count < 1 || step_count < 1) return INT64_MAX;
  double index = fmax(0, floor((double)step * interval_count / step_count) - 1);
  while (llround(index * step_count / interval_count) < step) index++;
  return llround(index * step_count / interval_count);
}

static MapBuffer *get_buffer(const MapRecording *maps, const Population *population) {
  return &maps->buffers[population - maps->base.recorder->network->populations];
}

static void store_bin_rates(void *data, const Population *population, ProbeSample sample) {
  const MapRecording *maps = data;
  const MapBuffer *buffer = get_buffer(maps, population);
  size_t bin_count = (size_t)bins_get_count(&maps->probe.bins);
  for (size_t n = 0; n < buffer->cells.axis.count; n++) {
    float *mean = &buffer->row[n * bin_count + (size_t)sample.bin];
    *mean = (sample.index ? *mean : 0) + sample.rates[buffer->cells.local_indices[n]] / (float)sample.count;
  }
}

static void invalidate_bin(void *data, const Population *population, int bin, bool has_diverged) {
  const MapRecording *maps = data;
  MapBuffer *buffer = get_buffer(maps, population);
  size_t bin_count = (size_t)bins_get_count(&maps->probe.bins);
  for (size_t n = 0; n < buffer->cells.axis.count; n++) buffer->row[n * bin_count + (size_t)bin] = NAN;
  buffer->has_invalid_bins = true;
}

static bool probe_maps(Recording *recording, CancelCallback cancel) {
  MapRecording *maps = (MapRecording *)recording;
  Network *network = recording->recorder->network;
  const MapBuffer *end = maps->buffers + network->population_count;
  for (MapBuffer *buffer = maps->buffers; buffer < end; buffer++) {
    if (!buffer->series) continue;
    buffer->row = series_append_row(buffer->series);
    buffer->has_invalid_bins = false;
    for (size_t n = 0; n < buffer->series->row_bytes / sizeof(float); n++) buffer->row[n] = NAN;
  }
  bool is_complete = !maps->probe.population_count || network_probe(network, &maps->probe, cancel);
  for (const MapBuffer *buffer = maps->buffers; buffer < end; buffer++) {
    if (!buffer->series) continue;
    if (!is_complete) series_drop_row(buffer->series);
    if (buffer->has_invalid_bins && is_complete)
      context_log(network->pool->context, AMMON_LOG_WARNING,
                  "%s at %.10g s is NaN in the bins where the rates diverge or do not converge", buffer->series->name,
                  get_step_time(recording->recorder, network->step));
  }
  return is_complete;
}

static void append_map_time(Recording *recording) {
  snapshot_times_append(&((MapRecording *)recording)->times, recording->recorder);
}

// Creates it at the first call.
static MapRecording *get_map_recording(Recorder *recorder) {
  if (recorder->maps) return recorder->maps;
  const Network *network = recorder->network;
  const MapSettings *settings = &recorder->settings.maps;
  MapRecording *maps = recorder->maps = recorder_add_recording(
      recorder, sizeof *maps,
      (Recording){.probe = probe_maps, .take_snapshot = append_map_time, .get_next_snapshot = get_next_map_step});
  maps->times =
      snapshot_times_create(recorder, "map", (size_t)settings->count + (size_t)network->config->phases.count - 1);
  maps->buffers = AMMON_NEW(recorder->pool, MapBuffer, network->population_count);
  maps->probe = (Probe){.bins = bins_create(&network->config->bounds, settings->bin, PetscMax(1, settings->headings)),
                        .follows_motion = settings->headings < 0,
                        .settle_time = settings->settle,
                        .populations = AMMON_NEW(recorder->pool, Population *, network->population_count),
                        .on_sample = store_bin_rates,
                        .on_failure = invalidate_bin,
                        .data = maps};
  maps->bin_axes = declare_bin_axes(recorder, &maps->probe.bins, "bin");
  return maps;
}

Axis get_map_time_axis(Recorder *recorder) { return get_map_recording(recorder)->times.axis; }

BinAxes get_map_bin_axes(Recorder *recorder) { return get_map_recording(recorder)->bin_axes; }

double estimate_map_steps(const Recorder *recorder) {
  const MapRecording *maps = recorder->maps;
  return maps ? (double)maps->times.axis.length * estimate_probe_steps(recorder->network, &maps->probe) : 0;
}

void record_map(Recorder *recorder, Population *population, CellSelection cells) {
  MapRecording *maps = get_map_recording(recorder);
  maps->probe.populations[maps->probe.population_count++] = population;
  Series series = {make_series_name(recorder, population->spec->name, "map"),
                   "1",
                   "rate with the animal held at the bin and the weights frozen; NaN off the floor",
                   NC_FLOAT,
                   {maps->times.axis, cells.axis, maps->bin_axes.heading, maps->bin_axes.y, maps->bin_axes.x}};
  recorder->buffer_bytes += (double)cells.axis.length * (double)bins_get_count(&maps->probe.bins) * sizeof(float);
  maps->buffers[population - recorder->network->populations] =
      (MapBuffer){cells, recorder_add_series(recorder, series)};
}
