#include "io/dataset.h"

#include "parallel/collectives.h"

Series *dataset_add_series(Dataset *dataset, Series declaration) {
  Series *series = AMMON_NEW(dataset->output.pool, Series, 1);
  *POOL_APPEND(dataset->output.pool, dataset->series, dataset->series_count) = series;
  *series = declaration;
  series_initialise(series, &dataset->output);
  return series;
}

void dataset_add_attribute(Dataset *dataset, Attribute attribute) {
  *POOL_APPEND(dataset->output.pool, dataset->attributes, dataset->attribute_count) = attribute;
}

const char *dataset_find_duplicate_name(const Dataset *dataset) {
  for (int n = 0; n < dataset->series_count; n++)
    for (int m = 0; m < n; m++)
      if (!strcmp(dataset->series[n]->name, dataset->series[m]->name)) return dataset->series[n]->name;
  return nullptr;
}

double dataset_estimate_bytes(const Dataset *dataset) {
  double bytes = 0;
  for (int n = 0; n < dataset->series_count; n++) {
    const ChunkGrid *grid = &dataset->series[n]->grid;
    double series_bytes = (double)grid->value_bytes;
    for (int axis = 0; axis < grid->axis_count; axis++) series_bytes *= (double)grid->lengths[axis];
    bytes += series_bytes;
  }
  return bytes;
}

double dataset_estimate_buffer_bytes(const Dataset *dataset, int rank_count) {
  if (rank_count == 1) return 0;  // it buffers single chunks
  size_t byte_count = 0, max_chunk_bytes = 0;
  for (int n = 0; n < dataset->series_count; n++) {
    const ChunkGrid *grid = &dataset->series[n]->grid;
    size_t chunk_bytes = grid->is_compressed ? grid->chunk_bytes : 0;
    byte_count += chunk_bytes * divide_up(count_round_chunks(rank_count), (size_t)rank_count);
    max_chunk_bytes = PetscMax(max_chunk_bytes, chunk_bytes);
  }
  return (double)(byte_count + count_writer_slots(rank_count) * max_chunk_bytes);
}

static void define_variable(NetcdfFile *file, Series *series) {
  const ChunkGrid *grid = &series->grid;
  int dimensions[MAX_AXIS_COUNT];
  size_t shape[MAX_AXIS_COUNT];
  for (int n = 0; n < grid->axis_count; n++) {
    const Axis *axis = &series->axes[n];
    size_t length = axis->is_streamed ? NC_UNLIMITED : axis->length;
    if (nc_inq_dimid(file->id, axis->name, &dimensions[n]))
      netcdf_check_status(file, nc_def_dim(file->id, axis->name, length, &dimensions[n]));
    shape[n] = grid->shape[n];
  }
  netcdf_check_status(file,
                      nc_def_var(file->id, series->name, series->type, grid->axis_count, dimensions, &series->id));
  netcdf_write_attribute(file, series->id, "units", series->unit);
  netcdf_write_attribute(file, series->id, "long_name", series->description);
  if (series->axes[0].is_streamed)
    netcdf_check_status(file, nc_def_var_chunking(file->id, series->id, NC_CHUNKED, shape));
  if (grid->is_compressed) netcdf_check_status(file, nc_def_var_deflate(file->id, series->id, NC_NOSHUFFLE, 1, 1));
}

static void define_variables(Dataset *dataset, bool is_streamed) {
  for (int n = 0; n < dataset->series_count; n++)
    if (dataset->series[n]->axes[0].is_streamed == is_streamed)
      define_variable(&dataset->output.file, dataset->series[n]);
}

// Only rank 0 writes one with no distributed axis.
static void write_constant(NetcdfFile *file, const Series *series) {
  size_t start[MAX_AXIS_COUNT] = {}, count[MAX_AXIS_COUNT] = {};
  bool is_writer = file->context->rank == 0;
  for (int n = 0; n < series->grid.axis_count; n++) is_writer |= series->axes[n].is_distributed;
  for (int n = 0; is_writer && n < series->grid.axis_count; n++) {
    count[n] = series->axes[n].count;
    start[n] = count[n] ? series->axes[n].first : 0;
  }
  netcdf_make_collective(file, file->id, series->id);
  netcdf_check_status(file, nc_put_vara(file->id, series->id, start, count, series->constant_values));
}

// Rank 0 alone defines the streamed series, since parallel HDF5 would fill each of their chunks in advance.
void dataset_create_file(Dataset *dataset, const char *path) {
  AmmonContext *context = dataset->output.pool->context;
  NetcdfFile *file = &dataset->output.file;
  netcdf_create(file, context, path);
  for (int n = 0; n < dataset->attribute_count; n++) {
    const Attribute *attribute = &dataset->attributes[n];
    if (attribute->text)
      netcdf_write_attribute(file, NC_GLOBAL, attribute->name, attribute->text);
    else
      netcdf_check_status(file,
                          nc_put_att_double(file->id, NC_GLOBAL, attribute->name, NC_DOUBLE, 1, &attribute->number));
  }
  define_variables(dataset, false);
  netcdf_check_status(file, nc_enddef(file->id));
  for (int n = 0; n < dataset->series_count; n++)
    if (dataset->series[n]->constant_values) write_constant(file, dataset->series[n]);
  if (file->is_parallel) {
    netcdf_close(file);
    wait_for_all_ranks(context);
    if (context->rank) return;
    netcdf_reopen(file, context, path, false);
  }
  define_variables(dataset, true);
  netcdf_close(file);
}

void dataset_open(Dataset *dataset, const char *path) {
  SeriesOutput *output = &dataset->output;
  bool is_first_rank = output->pool->context->rank == 0;
  if (is_first_rank) netcdf_reopen_as_hdf5(&output->file, output->pool->context, path);
  for (int n = 0; n < dataset->series_count; n++) {
    Series *series = dataset->series[n];
    if (is_first_rank && series->axes[0].is_streamed)
      series->variable = hdf5_open_variable(output->file.hdf5_id, series->name);
    series->written_row_count = series->buffered_row_count = 0;
  }
  dataset->is_open = true;
}

void dataset_close(Dataset *dataset, bool is_continued) {
  SeriesOutput *output = &dataset->output;
  output->is_continued = is_continued;
  for (int n = 0; n < dataset->series_count; n++) {
    series_flush(dataset->series[n]);
    dataset->series[n]->earlier_row_count += dataset->series[n]->written_row_count;
  }
  dataset->is_open = false;
  if (output->pool->context->rank == 0) netcdf_close(&output->file);
  wait_for_all_ranks(output->pool->context);
}
