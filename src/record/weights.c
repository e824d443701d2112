// The weights onto selected targets, as a list in one order on any rank count: by target, then by source.
#include "record/coordinates.h"
#include "record/recordings.h"
#include "synapses/batches.h"

typedef struct {
  Recording base;
  Projection *projection;
  CellSelection cells;
  SnapshotTimes times;
  TargetBatch batch;
  Series *weights;  // nullptr if the targets have no synapses
} WeightRecording;

static void declare_synapses(Recording *recording) {
  WeightRecording *self = (WeightRecording *)recording;
  Recorder *recorder = recording->recorder;
  const Projection *projection = self->projection;
  const char *name = projection->spec->name;
  TargetBatch batch = self->batch =
      batch_create(recorder->pool, projection->synapses, self->cells.local_indices, (int)self->cells.axis.count);
  int *targets = AMMON_NEW(recorder->pool, int, batch.synapse_count);
  for (int n = 0, k = 0; n < batch.target_count; n++)
    for (int end = k + projection->synapses->afferent_counts[batch.targets[n]]; k < end; k++)
      targets[k] = projection->target->block.first + batch.targets[n];

  Axis axis = make_distributed_axis(recorder->pool->context, make_series_name(recorder, name, "synapse"),
                                    (size_t)batch.synapse_count);
  if (!axis.length) return;
  const char *source_name = make_series_name(recorder, name, "source");
  const char *target_name = make_series_name(recorder, name, "target");
  const char *weight_name = make_series_name(recorder, name, "weight");
  recorder_add_series(recorder, (Series){source_name, "1", "index of the source cell", NC_INT, {axis}, batch.sources});
  recorder_add_series(recorder, (Series){target_name, "1", "index of the target cell", NC_INT, {axis}, targets});
  self->weights =
      recorder_add_series(recorder, (Series){weight_name, "1", "synaptic weight", NC_DOUBLE, {self->times.axis, axis}});
}

static int64_t get_next_snapshot(const Recording *recording, int64_t step) {
  if (!recording->period) return step ? INT64_MAX : 0;
  return (step + recording->period - 1) / recording->period * recording->period;
}

static void take_snapshot(Recording *recording) {
  WeightRecording *self = (WeightRecording *)recording;
  snapshot_times_append(&self->times, recording->recorder);
  if (self->weights)
    batch_read_scaled_weights(self->projection->synapses, &self->batch, series_append_row(self->weights));
}

void record_weights(Recorder *recorder, Projection *projection, CellSelection cells, int64_t period) {
  WeightRecording *self = recorder_add_recording(recorder, sizeof *self,
                                                 (Recording){.period = period,
                                                             .take_snapshot = take_snapshot,
                                                             .get_next_snapshot = get_next_snapshot,
                                                             .on_synapses_built = declare_synapses});
  size_t snapshot_count =
      (size_t)recorder->network->config->phases.count + (period ? count_samples(recorder, period) : 1);
  double synapse_count = (double)cells.axis.length * projection->spec->mean_afferent_count;
  recorder->deferred_bytes += synapse_count * (2 * sizeof(int) + (double)snapshot_count * sizeof(double));
  recorder->buffer_bytes += synapse_count * (3 * sizeof(int) + sizeof(double));
  self->projection = projection;
  self->cells = cells;
  self->times =
      snapshot_times_create(recorder, make_series_name(recorder, projection->spec->name, "weight"), snapshot_count);
}
