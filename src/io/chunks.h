// The chunks in which a file stores a streamed series. Any rank prepares one, and rank 0 writes it as it is.
#ifndef AMMON_CHUNKS_H
#define AMMON_CHUNKS_H

#include "io/netcdf_file.h"
#include "io/zlib_stream.h"

constexpr int MAX_AXIS_COUNT = 5;

static inline size_t divide_up(size_t count, size_t divisor) { return (count + divisor - 1) / divisor; }

// A chunk is some whole rows, or a contiguous part of one. Nothing here depends on the rank count.
typedef struct {
  int axis_count;
  hsize_t lengths[MAX_AXIS_COUNT], shape[MAX_AXIS_COUNT];  // lengths[0] is the expected row count
  size_t value_bytes, row_bytes, chunk_bytes;
  size_t chunks_per_row;
  bool is_compressed;
} ChunkGrid;

// Completes a grid that has its axis_count, lengths and value_bytes.
void choose_chunk_shape(ChunkGrid *grid);

typedef struct {
  hsize_t start[MAX_AXIS_COUNT], count[MAX_AXIS_COUNT];  // `count` is less than the shape at the series' edge
  size_t first_byte, byte_count;                         // in the whole series
} Chunk;

// Chunks are numbered in row-major order. Past the last one, byte_count is 0.
Chunk locate_chunk(const ChunkGrid *grid, hsize_t row_count, hsize_t index);

ZlibStream make_chunk_stream(AmmonContext *context, const ChunkGrid *grid, void *bytes, size_t capacity);

// Local. Whether an HDF5 dataset has this grid's shape and compression.
bool has_chunk_grid(hid_t variable, const ChunkGrid *grid);

// Local.
void set_row_count(NetcdfFile *file, hid_t variable, const ChunkGrid *grid, hsize_t row_count);

// Rank 0 writes the `stream` of the rank `owner`. Its own is overwritten. The other ranks do nothing.
// Returns the time in s that rank 0 waited for the owner.
double store_chunk(NetcdfFile *file, hid_t variable, const Chunk *chunk, int owner, ZlibStream *stream);

#endif
