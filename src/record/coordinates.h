// Coordinate variables that several kinds of recording use.
#ifndef AMMON_COORDINATES_H
#define AMMON_COORDINATES_H

#include "record/recorder.h"

// The series `name`_time and `name`_phase, with a row for each snapshot.
typedef struct {
  Axis axis;
  Series *time, *phase;
} SnapshotTimes;

SnapshotTimes snapshot_times_create(Recorder *recorder, const char *name, size_t expected_count);
void snapshot_times_append(const SnapshotTimes *times, const Recorder *recorder);

// Those that the bins lack have no name.
typedef struct {
  Axis heading, y, x;
} BinAxes;

// Declares the coordinates `prefix`_heading, `prefix`_y and `prefix`_x.
BinAxes declare_bin_axes(Recorder *recorder, const Bins *bins, const char *prefix);

#endif
