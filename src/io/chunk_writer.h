// Writes rows that are distributed over the ranks. In each round, every rank assembles and compresses a span of
// consecutive chunks, and rank 0 stores them.
#ifndef AMMON_CHUNK_WRITER_H
#define AMMON_CHUNK_WRITER_H

#include "io/chunks.h"
#include "parallel/load_balancer.h"

// A rank holds the bytes first..first+count-1 of every `period` bytes of the rows.
typedef struct {
  uint64_t period, first, count;
} Stripe;

typedef struct {
  const ChunkGrid *grid;
  const char *bytes;  // of this rank's stripe
  Stripe stripe;
  size_t first_row, row_count;  // in the file's variable; first_row begins a chunk
  size_t earlier_row_count;     // in the run's earlier segments
  bool is_continued;            // a join will need the pieces of the last chunks
} RowBlock;

typedef struct {
  size_t slot_bytes;
  char *slots;  // the buffers of a round, each for one chunk
  LoadBalancer balancer;
  double busy_time;          // s that this rank has compressed and stored, since the balancer's last update
  size_t timed_chunk_count;  // of all ranks, since then
} ChunkWriter;

size_t count_round_chunks(int rank_count);
size_t count_writer_slots(int rank_count);

// Call it for every grid before the first write.
void chunk_writer_reserve(ChunkWriter *writer, AmmonContext *context, const ChunkGrid *grid);

// Collective. The writer's buffers are allocated from `pool`.
void chunk_writer_write(ChunkWriter *writer, AmmonPool *pool, NetcdfFile *file, hid_t variable, const RowBlock *rows);

#endif
