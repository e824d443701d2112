#include "io/chunks.h"

#include "base/error.h"

void choose_chunk_shape(ChunkGrid *grid) {
  constexpr size_t typical_bytes = 1 << 18;
  constexpr size_t max_bytes = 1 << 20;
  constexpr double min_compressed_bytes = 16e6;  // smaller variables are not worth the time
  size_t capacity = max_bytes / grid->value_bytes;
  grid->row_bytes = grid->chunk_bytes = grid->value_bytes;
  grid->chunks_per_row = 1;
  for (int n = grid->axis_count - 1; n > 0; n--) {
    size_t part_count = divide_up(grid->lengths[n], capacity);
    grid->shape[n] = divide_up(grid->lengths[n], part_count);
    capacity = part_count > 1 ? 1 : capacity / grid->shape[n];
    grid->chunks_per_row *= divide_up(grid->lengths[n], grid->shape[n]);
    grid->row_bytes *= grid->lengths[n];
    grid->chunk_bytes *= grid->shape[n];
  }
  grid->shape[0] = PetscMax(1, PetscMin(typical_bytes / grid->row_bytes, grid->lengths[0]));
  grid->chunk_bytes *= grid->shape[0];
  grid->is_compressed = (double)grid->row_bytes * (double)grid->lengths[0] > min_compressed_bytes;
}

Chunk locate_chunk(const ChunkGrid *grid, hsize_t row_count, hsize_t index) {
  Chunk chunk = {.byte_count = grid->value_bytes};
  size_t stride = grid->value_bytes;
  for (int n = grid->axis_count - 1; n >= 0; stride *= grid->lengths[n--]) {
    hsize_t length = n ? grid->lengths[n] : row_count, part_count = n ? divide_up(length, grid->shape[n]) : index + 1;
    chunk.start[n] = index % part_count * grid->shape[n];
    chunk.count[n] = chunk.start[n] < length ? PetscMin(grid->shape[n], length - chunk.start[n]) : 0;
    chunk.first_byte += chunk.start[n] * stride;
    chunk.byte_count *= chunk.count[n];
    index /= part_count;
  }
  return chunk;
}

// Values of different cells repeat little but zeros, so a search for runs alone is both faster and better there.
ZlibStream make_chunk_stream(AmmonContext *context, const ChunkGrid *grid, void *bytes, size_t capacity) {
  return (ZlibStream){context, bytes, capacity, .has_only_runs = grid->axis_count > 1};
}

bool has_chunk_grid(hid_t variable, const ChunkGrid *grid) {
  hsize_t shape[MAX_AXIS_COUNT] = {};
  hid_t properties = H5Dget_create_plist(variable);
  bool is_same = H5Pget_chunk(properties, MAX_AXIS_COUNT, shape) == grid->axis_count &&
                 !memcmp(shape, grid->shape, sizeof shape) && H5Pget_nfilters(properties) == grid->is_compressed;
  H5Pclose(properties);
  return is_same;
}

void set_row_count(NetcdfFile *file, hid_t variable, const ChunkGrid *grid, hsize_t row_count) {
  ChunkGrid extent = *grid;
  extent.lengths[0] = row_count;
  hdf5_check_status(file, H5Dset_extent(variable, extent.lengths));
}

// Returns the time that it waited for the sender.
static double receive_chunk(ZlibStream *stream, int owner) {
  AmmonContext *context = stream->context;
  MPI_Status status;
  int size = 0;
  double start_time = MPI_Wtime();
  CHECK_OR_ABORT(context, MPI_Probe(owner, 0, context->comm, &status) || MPI_Get_count(&status, MPI_BYTE, &size));
  double wait_time = MPI_Wtime() - start_time;
  CHECK_OR_ABORT(context, MPI_Recv(stream->bytes, (int)stream->capacity, MPI_BYTE, owner, 0, context->comm, &status));
  stream->size = (size_t)size;
  return wait_time;
}

double store_chunk(NetcdfFile *file, hid_t variable, const Chunk *chunk, int owner, ZlibStream *stream) {
  AmmonContext *context = stream->context;
  if (owner && context->rank == owner)
    CHECK_OR_ABORT(context, MPI_Send(stream->bytes, (int)stream->size, MPI_BYTE, 0, 0, context->comm));
  if (context->rank) return 0;
  double wait_time = owner ? receive_chunk(stream, owner) : 0;
  hdf5_check_status(file, H5Dwrite_chunk(variable, H5P_DEFAULT, 0, chunk->start, stream->size, stream->bytes));
  netcdf_check_status(file, writeback_add_bytes(&file->writeback, stream->size));
  return wait_time;
}
