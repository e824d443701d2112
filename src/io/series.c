#include "io/series.h"

#include "parallel/collectives.h"

Axis make_distributed_axis(AmmonContext *context, const char *name, size_t local_count) {
  uint64_t length = local_count, end = 0;
  CHECK_OR_ABORT(context, MPI_Scan(&length, &end, 1, MPI_UINT64_T, MPI_SUM, context->comm));
  reduce_all(context, &length, 1, MPI_UINT64_T, MPI_SUM);
  return (Axis){name, length, end - local_count, local_count, .is_distributed = true};
}

void series_initialise(Series *series, SeriesOutput *output) {
  Series declaration = *series;
  ChunkGrid *grid = &series->grid;
  bool is_distributed = false;
  series->output = output;
  series->row_bytes = grid->value_bytes = series->type == NC_DOUBLE ? sizeof(double)
                                          : series->type == NC_CHAR ? 1
                                                                    : sizeof(float);
  memset(series->axes, 0, sizeof series->axes);
  for (const Axis *axis = declaration.axes; axis < declaration.axes + MAX_AXIS_COUNT; axis++) {
    if (!axis->name) continue;
    grid->lengths[grid->axis_count] = axis->length;
    series->axes[grid->axis_count++] = *axis;
    is_distributed |= axis->is_distributed;
    if (!axis->is_streamed) series->row_bytes *= axis->count;
  }
  if (!series->axes[0].is_streamed) return;
  choose_chunk_shape(grid);
  // The buffer holds the chunks of a round, unless every rank would have to hold them all or none is compressed.
  constexpr size_t max_small_chunk_count = 8;
  AmmonContext *context = output->pool->context;
  size_t chunk_count = is_distributed && grid->is_compressed
                           ? count_round_chunks(context->rank_count)
                           : PetscMin((size_t)context->rank_count, max_small_chunk_count);
  chunk_writer_reserve(&output->writer, context, grid);
  series->buffer_capacity = grid->shape[0] * divide_up(chunk_count, grid->chunks_per_row);
  series->buffer = pool_reserve(output->pool, series->buffer_capacity, series->row_bytes);
}

static Stripe get_own_stripe(const Series *series) {
  const ChunkGrid *grid = &series->grid;
  size_t item_bytes = grid->value_bytes;
  for (int n = grid->axis_count - 1; n > 0; item_bytes *= grid->lengths[n--]) {
    Axis axis = series->axes[n];
    if (axis.is_distributed)
      return (Stripe){item_bytes * axis.length, item_bytes * axis.first, item_bytes * axis.count};
  }
  size_t bytes = series->buffer_capacity * grid->row_bytes;
  return (Stripe){bytes, 0, series->output->pool->context->rank ? 0 : bytes};
}

void series_flush(Series *series) {
  if (!series->buffered_row_count) return;
  SeriesOutput *output = series->output;
  RowBlock rows = {&series->grid,
                   series->buffer,
                   get_own_stripe(series),
                   series->written_row_count,
                   series->buffered_row_count,
                   series->earlier_row_count,
                   output->is_continued};
  chunk_writer_write(&output->writer, output->pool, &output->file, series->variable, &rows);
  series->written_row_count += rows.row_count;
  series->buffered_row_count = 0;
}

void *series_append_row(Series *series) {
  if (series->buffered_row_count == series->buffer_capacity) series_flush(series);
  return series->buffer + series->buffered_row_count++ * series->row_bytes;
}

void series_append_double(Series *series, double value) {
  if (series) *(double *)series_append_row(series) = value;
}

void series_append_float(Series *series, float value) {
  if (series) *(float *)series_append_row(series) = value;
}

void series_append_int(Series *series, int value) {
  if (series) *(int *)series_append_row(series) = value;
}
