#include "world/bins.h"

static int clamp_to_int(double value, int low, int high) { return (int)fmax(low, fmin(value, high)); }

Bins bins_create(const AmmonArena *bounds, double width, int heading_count) {
  AmmonPoint extent = ammon_subtract_points(bounds->high, bounds->low);
  if (bounds->graph.state_count) width = 1;
  if (isnan(width)) width = bounds->dimension_count == 2 ? fmax(extent.x, extent.y) / 20 : extent.x / 200;
  constexpr int max_count = 1 << 24;
  int column_count = bounds->dimension_count ? clamp_to_int(round(extent.x / width), 1, max_count) : 1;
  int row_count = bounds->dimension_count == 2 ? clamp_to_int(round(extent.y / width), 1, max_count) : 1;
  return (Bins){bounds->dimension_count, column_count, row_count,
                heading_count,           bounds->low,  {extent.x / column_count, extent.y / row_count}};
}

AmmonPose bins_get_pose(const Bins *bins, int bin) {
  int column = bin % bins->column_count, row = bin / bins->column_count % bins->row_count;
  int heading = bin / bins->column_count / bins->row_count;
  AmmonPoint position = {bins->low.x + (column + 0.5) * bins->size.x, bins->low.y + (row + 0.5) * bins->size.y};
  return (AmmonPose){.position = position,
                     .previous_position = position,
                     .heading = 2 * AMMON_PI * heading / bins->heading_count,
                     .direction = 1};
}

int bins_get_index(const Bins *bins, const AmmonPose *pose) {
  int column = bins->column_count > 1
                   ? clamp_to_int((pose->position.x - bins->low.x) / bins->size.x, 0, bins->column_count - 1)
                   : 0;
  int row =
      bins->row_count > 1 ? clamp_to_int((pose->position.y - bins->low.y) / bins->size.y, 0, bins->row_count - 1) : 0;
  int heading = (int)lround(pose->heading / (2 * AMMON_PI) * bins->heading_count) % bins->heading_count;
  return (heading * bins->row_count + row) * bins->column_count + column;
}
