#include "io/netcdf_file.h"

#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <netcdf_meta.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/error.h"
// It needs MPI's types first.
#include <netcdf_par.h>

#if !NC_HAS_PARALLEL4
#error "Ammon needs a netCDF built for parallel netCDF-4 (Debian: libnetcdf-mpi-dev)"
#endif

// Points this process's descriptors of `path` at an empty file in memory.
static void redirect_to_memory(const char *path) {
  struct stat file_status, descriptor_status;
  DIR *descriptors = stat(path, &file_status) ? nullptr : opendir("/proc/self/fd");
  if (!descriptors) return;
  for (const struct dirent *entry; (entry = readdir(descriptors));) {
    int descriptor = (int)strtol(entry->d_name, nullptr, 10);
    if (!fstat(descriptor, &descriptor_status) && descriptor_status.st_dev == file_status.st_dev &&
        descriptor_status.st_ino == file_status.st_ino)
      redirect_descriptor(descriptor);
  }
  closedir(descriptors);
}

static ino_t get_inode(const char *path) {
  struct stat status;
  return stat(path, &status) ? 0 : status.st_ino;
}

// Returns a netCDF status.
static int close_handle(NetcdfFile *file) {
  fork_guard_deactivate(&file->fork_guard);
  return file->hdf5_id <= 0 ? nc_close(file->id) : H5Fclose(file->hdf5_id) < 0 ? NC_EHDFERR : NC_NOERR;
}

// HDF5 cannot drop a file without flushing it, and after a failed flush it crashes in MPI_Finalize. So the flush goes
// to memory, with the soft limit on file size lifted. Several ranks close the file together, or else abort.
void netcdf_discard(NetcdfFile *file) {
  if (!file->is_open) return;
  writeback_wait(&file->writeback);
  bool is_own_path = get_inode(file->path) == file->inode;  // another job may have taken over the directory
  struct rlimit size_limit;
  getrlimit(RLIMIT_FSIZE, &size_limit);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){size_limit.rlim_max, size_limit.rlim_max});
  if (is_own_path && !file->is_parallel) redirect_to_memory(file->path);
  if (close_handle(file) && file->hdf5_id <= 0) nc_abort(file->id);
  setrlimit(RLIMIT_FSIZE, &size_limit);
  if (is_own_path && file->context->rank == 0) unlink(file->path);
  file->is_open = false;
}

void netcdf_check_status(NetcdfFile *file, int status) {
  if (status == NC_NOERR) return;
  struct statvfs disk;
  const char *directory = dirname(pool_copy_string(context_create_scratch(file->context), file->path));
  double free_megabytes = statvfs(directory, &disk) ? NAN : (double)disk.f_bavail * (double)disk.f_frsize / 1e6;
  bool was_removed = file->has_existed && access(file->path, F_OK) && errno == ENOENT;
  if (!file->is_parallel) netcdf_discard(file);
  if (was_removed)
    abort_call(file->context, PETSC_ERR_FILE_WRITE, "%s was removed while this job was using it", file->path);
  abort_call(file->context, PETSC_ERR_FILE_WRITE, "%s: %s (%.1f MB free on its disk)", file->path, nc_strerror(status),
             free_megabytes);
}

// netCDF would strip leading spaces from a relative path, or parse it as a URL.
static const char *make_literal_path(const char *path, char literal_path[static PATH_MAX]) {
  snprintf(literal_path, PATH_MAX, "%s%s", *path == '/' ? "" : "./", path);
  return literal_path;
}

const char *netcdf_check_path(const char *path) {
  return strchr(path, '\\') ? "netCDF cannot open a path that contains a backslash; directories are separated by /"
                            : nullptr;
}

int netcdf_open(const char *path, int *id) {
  char literal_path[PATH_MAX];
  return nc_open(make_literal_path(path, literal_path), NC_NOWRITE, id);
}

hid_t hdf5_open(const char *path, unsigned access_mode) {
  hid_t properties = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_fapl_sec2(properties);
  H5Pset_fclose_degree(properties, H5F_CLOSE_STRONG);
  H5Pset_file_locking(properties, false, true);
  H5Pset_cache(properties, 0, 0, 0, 1);
  hid_t file = H5Fopen(path, access_mode, properties);
  H5Pclose(properties);
  return file;
}

// netCDF renames a variable that has the name of a dimension, unless it is its coordinate.
hid_t hdf5_open_variable(hid_t file, const char *name) {
  char other_name[2 * NC_MAX_NAME];
  snprintf(other_name, sizeof other_name, "_nc4_non_coord_%s", name);
  return H5Dopen2(file, H5Lexists(file, other_name, H5P_DEFAULT) > 0 ? other_name : name, H5P_DEFAULT);
}

static void mark_open(NetcdfFile *file) {
  int previous_fill_mode = 0;
  file->is_open = file->has_existed = true;
  file->inode = get_inode(file->path);
  if (file->hdf5_id <= 0) netcdf_check_status(file, nc_set_fill(file->id, NC_NOFILL, &previous_fill_mode));
}

void netcdf_create(NetcdfFile *file, AmmonContext *context, const char *path) {
  char literal_path[PATH_MAX];
  *file = (NetcdfFile){context, path, .is_parallel = context->rank_count > 1};
  path = make_literal_path(path, literal_path);
  netcdf_check_status(file, file->is_parallel ? nc_create_par(path, NC_NETCDF4, context->comm, MPI_INFO_NULL, &file->id)
                                              : nc_create(path, NC_NETCDF4, &file->id));
  mark_open(file);
}

void netcdf_reopen(NetcdfFile *file, AmmonContext *context, const char *path, bool is_collective) {
  char literal_path[PATH_MAX];
  *file = (NetcdfFile){context, path, .is_parallel = is_collective && context->rank_count > 1, .has_existed = true};
  path = make_literal_path(path, literal_path);
  netcdf_check_status(file, file->is_parallel ? nc_open_par(path, NC_WRITE, context->comm, MPI_INFO_NULL, &file->id)
                                              : nc_open(path, NC_WRITE, &file->id));
  mark_open(file);
}

void netcdf_reopen_as_hdf5(NetcdfFile *file, AmmonContext *context, const char *path) {
  *file = (NetcdfFile){context, path, .hdf5_id = hdf5_open(path, H5F_ACC_RDWR), .has_existed = true};
  hdf5_check_status(file, file->hdf5_id);
  mark_open(file);
  int *descriptor = nullptr;
  hdf5_check_status(file, H5Fget_vfd_handle(file->hdf5_id, H5P_DEFAULT, (void **)&descriptor));
  file->writeback.descriptor = *descriptor;
  fork_guard_activate(&file->fork_guard, *descriptor);
}

// After a failed H5Fclose, the file could no longer be discarded.
void netcdf_close(NetcdfFile *file) {
  netcdf_check_status(file, writeback_wait(&file->writeback));
  if (file->hdf5_id > 0) hdf5_check_status(file, H5Fflush(file->hdf5_id, H5F_SCOPE_LOCAL));
  netcdf_check_status(file, close_handle(file));
  file->is_open = false;
}

void netcdf_write_attribute(NetcdfFile *file, int variable, const char *name, const char *text) {
  if (text) netcdf_check_status(file, nc_put_att_text(file->id, variable, name, strlen(text), text));
}

void netcdf_make_collective(NetcdfFile *file, int group, int variable) {
  if (file->is_parallel) netcdf_check_status(file, nc_var_par_access(group, variable, NC_COLLECTIVE));
}
