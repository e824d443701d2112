// A netCDF-4 file that all ranks write together.
#ifndef AMMON_NETCDF_FILE_H
#define AMMON_NETCDF_FILE_H

#include <hdf5.h>
#include <netcdf.h>

#include "base/context.h"
#include "io/fork_guard.h"
#include "io/writeback.h"

// Of results, checkpoints and sweep indexes. Files of every earlier version can be read.
constexpr int FORMAT_VERSION = 2;

typedef struct {
  AmmonContext *context;
  const char *path;
  int id;
  hid_t hdf5_id;  // in place of `id`, if it is positive
  ino_t inode;
  Writeback writeback;   // with hdf5_id
  ForkGuard fork_guard;  // with hdf5_id
  bool is_open, is_parallel, has_existed;
} NetcdfFile;

void netcdf_create(NetcdfFile *file, AmmonContext *context, const char *path);
void netcdf_close(NetcdfFile *file);

// For writing by all ranks, or by this one alone.
void netcdf_reopen(NetcdfFile *file, AmmonContext *context, const char *path, bool is_collective);

// Local. Only HDF5 itself can write a chunk that is already compressed.
void netcdf_reopen_as_hdf5(NetcdfFile *file, AmmonContext *context, const char *path);

// Unless `text` is nullptr.
void netcdf_write_attribute(NetcdfFile *file, int variable, const char *name, const char *text);
void netcdf_make_collective(NetcdfFile *file, int group, int variable);

// `status` may also be an errno. On an error, discards the file and calls abort_call: often only one rank sees it,
// inside a collective write.
void netcdf_check_status(NetcdfFile *file, int status);

static inline void hdf5_check_status(NetcdfFile *file, int64_t status) {
  netcdf_check_status(file, status < 0 ? NC_EHDFERR : NC_NOERR);
}

// Closes and deletes a file that will not be completed, if it is open. It writes nothing more to the disk.
void netcdf_discard(NetcdfFile *file);

static inline nc_type get_netcdf_type(AmmonElementType type) {
  return type == AMMON_DOUBLE ? NC_DOUBLE : type == AMMON_FLOAT ? NC_FLOAT : NC_INT;
}

// Returns why netCDF cannot use `path`, or nullptr.
const char *netcdf_check_path(const char *path);

// Local. Opens a file for reading, and returns a netCDF status.
int netcdf_open(const char *path, int *id);

// Local. Opens a file with no lock and no chunk cache. H5Fclose also closes its datasets.
hid_t hdf5_open(const char *path, unsigned access_mode);

// Local. The dataset in which netCDF stores a variable of the root group.
hid_t hdf5_open_variable(hid_t file, const char *name);

#endif
