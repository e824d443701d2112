// A variable of an output file. A streamed one is buffered by rows, and written in whole chunks by all ranks together.
#ifndef AMMON_SERIES_H
#define AMMON_SERIES_H

#include "io/chunk_writer.h"

typedef struct {
  const char *name;     // nullptr for an axis that this variable lacks
  size_t length;        // for a streamed axis, the expected row count
  size_t first, count;  // this rank's part, if it is distributed
  bool is_distributed, is_streamed;
} Axis;

static inline Axis make_replicated_axis(const char *name, size_t length) {
  return (Axis){.name = name, .length = length, .count = length};
}
static inline Axis make_streamed_axis(const char *name, size_t expected_length) {
  return (Axis){.name = name, .length = expected_length, .is_streamed = true};
}

// Collective. The ranks' parts follow one another.
Axis make_distributed_axis(AmmonContext *context, const char *name, size_t local_count);

// What the streamed series of one file share.
typedef struct {
  AmmonPool *pool;
  NetcdfFile file;  // while rows are written, it is open on rank 0 alone
  ChunkWriter writer;
  bool is_continued;  // a join will need the pieces of the last chunks
} SeriesOutput;

typedef struct {
  const char *name, *unit, *description;
  nc_type type;
  Axis axes[MAX_AXIS_COUNT];    // a streamed axis comes first
  const void *constant_values;  // if no axis is streamed

  // Set by series_initialise, and by the dataset.
  SeriesOutput *output;
  ChunkGrid grid;
  int id;
  hid_t variable;
  size_t row_bytes;  // of this rank's part
  size_t buffer_capacity, buffered_row_count, written_row_count;
  size_t earlier_row_count;  // in the run's earlier segments
  char *buffer;
} Series;

// Completes a declaration. Not collective.
void series_initialise(Series *series, SeriesOutput *output);

// Collective. It is also called when the buffer is full, so no further row may follow a call in the same file.
void series_flush(Series *series);

// Returns the buffer for this rank's part of the next row. All ranks call it for the same rows.
void *series_append_row(Series *series);

// Removes the row that was just appended.
static inline void series_drop_row(Series *series) { series->buffered_row_count--; }

// Each appends a row of one value, unless `series` is nullptr.
void series_append_double(Series *series, double value);
void series_append_float(Series *series, float value);
void series_append_int(Series *series, int value);

#endif
