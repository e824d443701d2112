#include "io/join.h"

#include "base/call_frame.h"
#include "io/segment_reader.h"

typedef struct {
  AmmonContext *context;
  SegmentReader reader;
  CancelCallback cancel;
  bool is_cancelled;
  int64_t copied_chunk_count;
} Join;

// Local. Gives the variable its final size, and returns the count of its chunks, which are written in order.
static hsize_t prepare_variable(const Series *series) {
  NetcdfFile *file = &series->output->file;
  hsize_t chunk_count = 0;
  hid_t space = H5Dget_space(series->variable);
  herr_t status =
      has_chunk_grid(series->variable, &series->grid) ? H5Dget_num_chunks(series->variable, space, &chunk_count) : -1;
  H5Sclose(space);
  hdf5_check_status(file, status);
  set_row_count(file, series->variable, &series->grid, series->earlier_row_count);
  return chunk_count;
}

// Writing takes longer than reading, so rank 0 reads only if rank_count is 1.
static int count_readers(const Join *join) { return PetscMax(1, join->context->rank_count - 1); }

// A check makes the ranks wait for one another, so it follows a multiple of reader_count chunks.
static PetscErrorCode check_for_cancellation(Join *join) {
  constexpr int min_chunk_count = 32;
  int reader_count = count_readers(join), period = reader_count * (1 + min_chunk_count / reader_count);
  if (join->copied_chunk_count % period) return 0;
  PetscCall(context_check_errors(join->context));
  join->is_cancelled = is_cancel_requested(join->cancel);
  return 0;
}

static PetscErrorCode copy_series(Join *join, int series_index) {
  AmmonContext *context = join->context;
  const Series *series = join->reader.dataset->series[series_index];
  AmmonPool *scratch = context_create_scratch(context);
  size_t capacity = get_stream_capacity(series->grid.chunk_bytes, series->grid.shape[0]);
  ZlibStream stream = make_chunk_stream(context, &series->grid, pool_reserve(scratch, capacity, 1), capacity);
  unsigned char *buffer = pool_reserve(scratch, capacity, 1);
  uint64_t index = context->rank ? 0 : prepare_variable(series);
  broadcast_values(context, &index, 1, MPI_UINT64_T);
  for (; !join->is_cancelled; index++) {
    Chunk chunk = locate_chunk(&series->grid, series->earlier_row_count, index);
    if (!chunk.byte_count) break;
    int owner = context->rank_count - 1 - (int)(join->copied_chunk_count++ % count_readers(join));
    if (context->rank == owner) segment_reader_read(&join->reader, series_index, &chunk, &stream, buffer);
    store_chunk(&series->output->file, series->variable, &chunk, owner, &stream);
    PetscCall(check_for_cancellation(join));
  }
  pool_destroy(scratch);
  return 0;
}

static PetscErrorCode copy_all_series(Join *join, const char *result_path) {
  Dataset *dataset = join->reader.dataset;
  PetscCall(segment_reader_count_rows(&join->reader));
  dataset_open(dataset, result_path);
  dataset->output.file.writeback.drops_written_pages = true;
  for (int n = 0; n < dataset->series_count && !join->is_cancelled; n++)
    if (dataset->series[n]->axes[0].is_streamed) PetscCall(copy_series(join, n));
  PetscCall(context_check_errors(join->context));
  dataset_close(dataset, false);
  return 0;
}

// It has its own frame, so that the caller closes the files even if the call is aborted.
static PetscErrorCode try_copy_all_series(Join *join, const char *result_path) {
  RETURN_FROM_CALL_FRAME(join->context, copy_all_series(join, result_path));
}

PetscErrorCode join_segments(Dataset *dataset, StringList segment_paths, const char *result_path, CancelCallback cancel,
                             bool *is_complete) {
  Join join = {dataset->output.pool->context, {dataset, segment_paths}, cancel};
  PetscErrorCode code = try_copy_all_series(&join, result_path);
  segment_reader_close(&join.reader);
  netcdf_discard(&dataset->output.file);
  dataset->is_open = false;
  *is_complete = !code && !join.is_cancelled;
  return code;
}
