// The spatial bins of maps. One grid covers the arenas of all phases.
#ifndef AMMON_BINS_H
#define AMMON_BINS_H

#include "world/arena.h"

constexpr int MAX_BINS = 10000000;

typedef struct {
  int dimension_count;
  int column_count, row_count, heading_count;
  AmmonPoint low, size;  // lower corner of the grid; size of one bin
} Bins;

// Creates bins of approximately `width` over `bounds`. If `width` is NaN, there are 200 along a line, or 20 along a
// floor's longer side.
Bins bins_create(const AmmonArena *bounds, double width, int heading_count);

static inline int64_t bins_get_count(const Bins *bins) {
  return (int64_t)bins->heading_count * bins->row_count * bins->column_count;
}

// Bins are numbered (heading * row_count + row) * column_count + column.
// Heading bin h is centred on 2 pi h / heading_count.
AmmonPose bins_get_pose(const Bins *bins, int bin);
int bins_get_index(const Bins *bins, const AmmonPose *pose);

#endif
