#include "record/coordinates.h"

SnapshotTimes snapshot_times_create(Recorder *recorder, const char *name, size_t expected_count) {
  SnapshotTimes times = {make_streamed_axis(make_series_name(recorder, name, "time"), expected_count)};
  const char *phase_name = make_series_name(recorder, name, "phase");
  times.time = recorder_add_series(
      recorder, (Series){times.axis.name, "s", "simulated time that had passed", NC_DOUBLE, {times.axis}});
  times.phase =
      recorder_add_series(recorder, (Series){phase_name, "1", "phase whose settings held", NC_INT, {times.axis}});
  return times;
}

void snapshot_times_append(const SnapshotTimes *times, const Recorder *recorder) {
  const Network *network = recorder->network;
  series_append_double(times->time, get_step_time(recorder, network->step));
  series_append_int(times->phase, config_get_phase_index(network->config, network->phase));
}

static Axis declare_bin_axis(Recorder *recorder, const char *prefix, const char *coordinate, const char *unit,
                             int count, double first_centre, double spacing) {
  Axis axis = make_replicated_axis(make_series_name(recorder, prefix, coordinate), (size_t)count);
  double *centres = AMMON_NEW(recorder->pool, double, count);
  for (int n = 0; n < count; n++) centres[n] = first_centre + n * spacing;
  const char *description = pool_printf(recorder->pool, "%s at the centre of the bin", coordinate);
  recorder_add_series(recorder, (Series){axis.name, unit, description, NC_DOUBLE, {axis}, centres});
  return axis;
}

BinAxes declare_bin_axes(Recorder *recorder, const Bins *bins, const char *prefix) {
  BinAxes axes = {};
  const char *unit = get_length_unit(recorder);
  AmmonPoint size = bins->size;
  if (bins->heading_count > 1)
    axes.heading = declare_bin_axis(recorder, prefix, "heading", "rad", bins->heading_count, 0,
                                    2 * AMMON_PI / bins->heading_count);
  if (bins->dimension_count == 2)
    axes.y = declare_bin_axis(recorder, prefix, "y", unit, bins->row_count, bins->low.y + size.y / 2, size.y);
  axes.x = declare_bin_axis(recorder, prefix, "x", unit, bins->column_count, bins->low.x + size.x / 2, size.x);
  return axes;
}
