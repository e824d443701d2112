#include "io/chunk_writer.h"

#include "base/error.h"

constexpr size_t MAX_PIECE_COUNT = 3;  // of a chunk: two of values, and its padding

// Several chunks a rank average out their times, and let the spans follow the ranks' speeds. max_chunk_count bounds the
// buffer of a rank that holds all the recorded cells.
size_t count_round_chunks(int rank_count) {
  constexpr size_t mean_span_chunk_count = 16;
  constexpr size_t max_chunk_count = 64;
  return rank_count == 1 ? 1 : PetscMin(mean_span_chunk_count * (size_t)rank_count, max_chunk_count);
}

// It is 1.5 times the mean.
static size_t count_max_span_chunks(int rank_count) {
  return divide_up(3 * count_round_chunks(rank_count), 2 * (size_t)rank_count);
}

void chunk_writer_reserve(ChunkWriter *writer, AmmonContext *context, const ChunkGrid *grid) {
  CHECK_OR_ABORT(context, writer->slots != nullptr);
  writer->slot_bytes = PetscMax(writer->slot_bytes, get_stream_capacity(grid->chunk_bytes, MAX_PIECE_COUNT));
}

// The slots are the assembled chunk, the compressed chunks, and the received parts of the span.
size_t count_writer_slots(int rank_count) { return rank_count > 1 ? 1 + 2 * count_max_span_chunks(rank_count) : 2; }

typedef struct {
  hsize_t first_chunk, chunk_count;
  size_t first_byte, end_byte;
} Span;

typedef struct {
  AmmonContext *context;
  ChunkWriter *writer;
  const RowBlock *rows;
  size_t max_span_chunk_count;
  MPI_Request *requests;  // [chunk of this rank's span]

  // Each is indexed by rank.
  Stripe *stripes;
  Span *spans;
  size_t *chunk_counts;
  int *send_counts, *send_offsets, *receive_counts, *receive_offsets;
} Round;

static Chunk locate_span_chunk(const Round *round, const Span *span, hsize_t index) {
  return locate_chunk(round->rows->grid, round->rows->row_count, span->first_chunk + index);
}

// The shares are updated once the ranks have timed as many chunks as a full round has.
static void update_shares(AmmonContext *context, ChunkWriter *writer) {
  if (writer->timed_chunk_count < count_round_chunks(context->rank_count)) return;
  CHECK_OR_ABORT(context, MPI_Allgather(&writer->busy_time, 1, MPI_DOUBLE, writer->balancer.busy_times, 1, MPI_DOUBLE,
                                        context->comm));
  load_balancer_update(&writer->balancer);
  writer->busy_time = 0;
  writer->timed_chunk_count = 0;
}

static void assign_spans(const Round *round, hsize_t first_chunk, hsize_t chunk_count) {
  round->writer->timed_chunk_count += chunk_count;
  load_balancer_split(&round->writer->balancer, chunk_count, round->max_span_chunk_count, round->chunk_counts);
  for (int rank = 0; rank < round->context->rank_count; first_chunk += round->chunk_counts[rank++]) {
    Span *span = &round->spans[rank];
    *span = (Span){first_chunk, round->chunk_counts[rank]};
    if (!span->chunk_count) continue;
    Chunk last_chunk = locate_span_chunk(round, span, span->chunk_count - 1);
    span->first_byte = locate_span_chunk(round, span, 0).first_byte;
    span->end_byte = last_chunk.first_byte + last_chunk.byte_count;
  }
}

static size_t count_bytes_before(Stripe stripe, size_t position) {
  size_t offset = position % stripe.period;
  return position / stripe.period * stripe.count + PetscMin(offset - PetscMin(offset, stripe.first), stripe.count);
}

static int count_span_bytes(Stripe stripe, const Span *span) {
  return (int)(count_bytes_before(stripe, span->end_byte) - count_bytes_before(stripe, span->first_byte));
}

// Gives this rank the other ranks' parts of its span. `first_byte` is the position of the round's first chunk.
static void exchange_stripes(const Round *round, size_t first_byte, char *received_bytes) {
  AmmonContext *context = round->context;
  Stripe own_stripe = round->rows->stripe;
  size_t base = count_bytes_before(own_stripe, first_byte);
  for (int rank = 0, offset = 0; rank < context->rank_count; offset += round->receive_counts[rank++]) {
    bool is_remote = rank != context->rank;
    const Span *span = &round->spans[rank];
    round->send_counts[rank] = is_remote * count_span_bytes(own_stripe, span);
    round->send_offsets[rank] = span->chunk_count ? (int)(count_bytes_before(own_stripe, span->first_byte) - base) : 0;
    round->receive_counts[rank] = is_remote * count_span_bytes(round->stripes[rank], &round->spans[context->rank]);
    round->receive_offsets[rank] = offset;
  }
  CHECK_OR_ABORT(context,
                 MPI_Alltoallv(round->rows->bytes + base, round->send_counts, round->send_offsets, MPI_BYTE,
                               received_bytes, round->receive_counts, round->receive_offsets, MPI_BYTE, context->comm));
}

// Returns the values of a chunk of this rank's span, which it interleaves in `values` unless this rank holds them all.
static const char *assemble_chunk(const Round *round, const Chunk *chunk, const char *received_bytes, char *values) {
  AmmonContext *context = round->context;
  if (!received_bytes) return round->rows->bytes + chunk->first_byte;
  size_t end = chunk->first_byte + chunk->byte_count;
  for (int rank = 0; rank < context->rank_count; rank++) {
    Stripe stripe = round->stripes[rank];
    size_t offset = count_bytes_before(stripe, chunk->first_byte);
    const char *bytes = rank == context->rank
                            ? round->rows->bytes + offset
                            : received_bytes + round->receive_offsets[rank] +
                                  (offset - count_bytes_before(stripe, round->spans[context->rank].first_byte));
    for (size_t start = chunk->first_byte / stripe.period * stripe.period + stripe.first; start < end;
         start += stripe.period) {
      size_t low = PetscMax(start, chunk->first_byte), high = PetscMin(start + stripe.count, end);
      if (low >= high) continue;
      memcpy(values + (low - chunk->first_byte), bytes, high - low);
      bytes += high - low;
    }
  }
  return values;
}

// The result's chunks begin at other rows than a later segment's, so each of those is two pieces, cut at such a row.
static void encode_chunk(const RowBlock *rows, const Chunk *chunk, const char *values, ZlibStream *stream) {
  const ChunkGrid *grid = rows->grid;
  if (!grid->is_compressed) {
    memcpy(stream->bytes, values, chunk->byte_count);
    memset(stream->bytes + chunk->byte_count, 0, (stream->size = grid->chunk_bytes) - chunk->byte_count);
    return;
  }
  size_t shift = rows->earlier_row_count % grid->shape[0];
  size_t first_length = PetscMin(chunk->byte_count, (grid->shape[0] - shift) * grid->row_bytes);
  StreamPiece pieces[2];
  stream_begin(stream);
  pieces[0] = stream_compress(stream, values, first_length);
  pieces[1] = stream_compress(stream, values + first_length, chunk->byte_count - first_length);
  stream_end(stream, grid->chunk_bytes);
  if (shift || (chunk->count[0] < grid->shape[0] && rows->is_continued)) stream_append_index(stream, pieces);
}

// Rank 0 stores its own chunks, and then the others round-robin by owner.
static void write_round(const Round *round, NetcdfFile *file, hid_t variable, size_t first_byte) {
  AmmonContext *context = round->context;
  const RowBlock *rows = round->rows;
  size_t slot_bytes = round->writer->slot_bytes;
  char *values = round->writer->slots, *encoded_bytes = values + slot_bytes;
  char *received_bytes = context->rank_count > 1 ? encoded_bytes + round->max_span_chunk_count * slot_bytes : nullptr;
  ZlibStream stream = make_chunk_stream(context, rows->grid, encoded_bytes, slot_bytes);
  int request_count = 0;
  const Span *own_span = &round->spans[context->rank];
  if (received_bytes) exchange_stripes(round, first_byte, received_bytes);
  double start_time = MPI_Wtime(), wait_time = 0;
  for (hsize_t n = 0; n < own_span->chunk_count; n++) {
    Chunk chunk = locate_span_chunk(round, own_span, n);
    encode_chunk(rows, &chunk, assemble_chunk(round, &chunk, received_bytes, values), &stream);
    chunk.start[0] += rows->first_row;
    if (context->rank == 0) {
      store_chunk(file, variable, &chunk, 0, &stream);
      continue;
    }
    MPI_Request *request = &round->requests[request_count++];
    // NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): only an abort skips the wait
    CHECK_OR_ABORT(context, MPI_Isend(stream.bytes, (int)stream.size, MPI_BYTE, 0, 0, context->comm, request));
    stream.bytes += slot_bytes;
  }
  for (hsize_t n = 0; context->rank == 0 && n < round->max_span_chunk_count; n++)
    for (int owner = 1; owner < context->rank_count; owner++) {
      if (n >= round->spans[owner].chunk_count) continue;
      Chunk chunk = locate_span_chunk(round, &round->spans[owner], n);
      chunk.start[0] += rows->first_row;
      wait_time += store_chunk(file, variable, &chunk, owner, &stream);
    }
  round->writer->busy_time += MPI_Wtime() - start_time - wait_time;
  for (int n = 0; n < request_count; n++) CHECK_OR_ABORT(context, MPI_Wait(&round->requests[n], MPI_STATUS_IGNORE));
}

void chunk_writer_write(ChunkWriter *writer, AmmonPool *pool, NetcdfFile *file, hid_t variable, const RowBlock *rows) {
  AmmonContext *context = pool->context;
  AmmonPool *scratch = context_create_scratch(context);
  const ChunkGrid *grid = rows->grid;
  int rank_count = context->rank_count;
  if (!writer->slots) {
    writer->slots = pool_reserve(pool, count_writer_slots(rank_count), writer->slot_bytes);
    writer->balancer = load_balancer_create(pool, rank_count);
  }
  Round round = {context,
                 writer,
                 rows,
                 count_max_span_chunks(rank_count),
                 AMMON_NEW(scratch, MPI_Request, count_max_span_chunks(rank_count)),
                 AMMON_NEW(scratch, Stripe, rank_count),
                 AMMON_NEW(scratch, Span, rank_count),
                 AMMON_NEW(scratch, size_t, rank_count),
                 AMMON_NEW(scratch, int, rank_count),
                 AMMON_NEW(scratch, int, rank_count),
                 AMMON_NEW(scratch, int, rank_count),
                 AMMON_NEW(scratch, int, rank_count)};
  CHECK_OR_ABORT(context, MPI_Allgather(&rows->stripe, sizeof(Stripe), MPI_BYTE, round.stripes, sizeof(Stripe),
                                        MPI_BYTE, context->comm));
  if (context->rank == 0) set_row_count(file, variable, grid, rows->first_row + rows->row_count);
  hsize_t chunk_count = divide_up(rows->row_count, grid->shape[0]) * grid->chunks_per_row;
  for (hsize_t first_chunk = 0; first_chunk < chunk_count; first_chunk += count_round_chunks(rank_count)) {
    update_shares(context, writer);
    assign_spans(&round, first_chunk, PetscMin(count_round_chunks(rank_count), chunk_count - first_chunk));
    write_round(&round, file, variable, locate_chunk(grid, rows->row_count, first_chunk).first_byte);
  }
  pool_destroy(scratch);
}
