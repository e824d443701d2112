#include "io/files.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "parallel/collectives.h"

bool file_exists(AmmonContext *context, const char *path) {
  struct stat status;
  return broadcast_int(context, context->rank == 0 && !lstat(path, &status));
}

bool is_same_file(AmmonContext *context, const char *path, const char *other_path) {
  struct stat a, b;
  return broadcast_int(context, context->rank == 0 && !stat(path, &a) && !stat(other_path, &b) &&
                                    a.st_dev == b.st_dev && a.st_ino == b.st_ino);
}

PetscErrorCode file_read(AmmonPool *pool, const char *path, size_t max_size, const char **text, size_t *size) {
  AmmonContext *context = pool->context;
  AmmonPool *scratch = context_create_scratch(context);
  char *bytes = pool_reserve(scratch, max_size + 1, 1);
  int error_number = 0;
  *size = 0;
  if (context->rank == 0) {
    FILE *file = fopen(path, "rb");
    if (file) *size = fread(bytes, 1, max_size + 1, file);
    if (!file || ferror(file)) error_number = errno;
    if (file) fclose(file);
  }
  *text = broadcast_text(pool, bytes, size);
  pool_destroy(scratch);
  error_number = broadcast_int(context, error_number);
  if (error_number) return raise_input_error(context, "%s: %s", path, strerror(error_number));
  if (*size <= max_size) return 0;
  return raise_input_error(context, "%s: larger than the limit of %zu MB; put large tables in a netCDF file", path,
                           max_size >> 20);
}

// Records errno unless the operation `succeeded`, and returns that.
static bool check_write(AmmonContext *context, bool succeeded, const char *path) {
  if (!succeeded) context_record_error(context, PETSC_ERR_FILE_WRITE, "cannot write %s: %s", path, strerror(errno));
  return succeeded;
}

static bool sync_to_disk(AmmonContext *context, const char *path) {
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  bool succeeded = check_write(context, descriptor >= 0 && (!fsync(descriptor) || errno == EINVAL), path);
  if (descriptor >= 0) close(descriptor);
  return succeeded;
}

static void rename_durably(AmmonContext *context, const char *old_path, const char *new_path) {
  AmmonPool *scratch = context_create_scratch(context);
  if (check_write(context, !rename(old_path, new_path), new_path))
    sync_to_disk(context, dirname(pool_copy_string(scratch, new_path)));
  pool_destroy(scratch);
}

static bool write_bytes(AmmonContext *context, const char *path, const char *mode, const void *bytes, size_t size) {
  FILE *file = fopen(path, mode);
  if (!file) return check_write(context, false, path);
  bool is_written = check_write(context, fwrite(bytes, 1, size, file) == size, path);
  return check_write(context, !fclose(file), path) && is_written;
}

PetscErrorCode file_write(AmmonContext *context, const char *path, const char *text) {
  if (context->rank == 0) {
    AmmonPool *scratch = context_create_scratch(context);
    char host[64] = "";
    gethostname(host, sizeof host - 1);
    const char *temporary_path = pool_printf(scratch, "%s.%s-%ld.draft", path, host, (long)getpid());
    if (write_bytes(context, temporary_path, "wb", text, strlen(text)) && sync_to_disk(context, temporary_path))
      rename_durably(context, temporary_path, path);
    else
      unlink(temporary_path);
    pool_destroy(scratch);
  }
  return context_check_errors(context);
}

int directory_create(AmmonContext *context, const char *path) {
  AmmonPool *scratch = context_create_scratch(context);
  char *prefix = pool_printf(scratch, "%s/", path);
  int error_number = 0;
  for (char *slash = prefix; context->rank == 0 && !error_number && (slash = strchr(slash + 1, '/'));) {
    *slash = 0;
    if (access(prefix, F_OK) && mkdir(prefix, 0777) && errno != EEXIST) error_number = errno;
    *slash = '/';
  }
  pool_destroy(scratch);
  return broadcast_int(context, error_number);
}

PetscErrorCode file_commit(AmmonContext *context, const char *temporary_path, const char *path) {
  sync_to_disk(context, temporary_path);  // on every rank, since each node has its own cache
  PetscCall(context_check_errors(context));
  if (context->rank == 0) rename_durably(context, temporary_path, path);
  return context_check_errors(context);
}

// Sums all but the last `trailer_size` bytes, which go to `trailer`. Returns false if the file cannot be read.
static bool compute_checksum(AmmonContext *context, const char *path, size_t trailer_size, uint64_t *checksum,
                             void *trailer) {
  constexpr int block_size = 1 << 18;
  AmmonPool *scratch = context_create_scratch(context);
  char *block = AMMON_NEW(scratch, char, block_size);
  wait_for_all_ranks(context);
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  off_t size = descriptor < 0 ? -1 : lseek(descriptor, 0, SEEK_END) - (off_t)trailer_size;
  off_t block_count = (size + block_size - 1) / block_size;
  off_t end_block = block_count * (context->rank + 1) / context->rank_count;
  bool is_readable = size >= 0 && pread(descriptor, trailer, trailer_size, size) == (ssize_t)trailer_size;
  *checksum = context->rank ? 0 : (uint64_t)size;
  for (off_t n = block_count * context->rank / context->rank_count; is_readable && n < end_block; n++) {
    size_t byte_count = (size_t)PetscMin(block_size, size - n * block_size);
    memset(block + byte_count, 0, block_size - byte_count);
    is_readable = pread(descriptor, block, byte_count, n * block_size) == (ssize_t)byte_count;
    *checksum += hash_words((uint64_t)n * block_size, block, (byte_count + 3) / 4);
  }
  if (descriptor >= 0) close(descriptor);
  pool_destroy(scratch);
  reduce_all(context, checksum, 1, MPI_UINT64_T, MPI_SUM);
  return !reduce_any(context, !is_readable);
}

PetscErrorCode file_append_checksum(AmmonContext *context, const char *path) {
  uint64_t checksum = 0;
  if (!compute_checksum(context, path, 0, &checksum, &checksum))
    return raise_collective_error(context, PETSC_ERR_FILE_WRITE, "cannot read back %s after writing it", path);
  if (context->rank == 0) write_bytes(context, path, "ab", &checksum, sizeof checksum);
  return context_check_errors(context);
}

bool file_verify_checksum(AmmonContext *context, const char *path) {
  uint64_t checksum = 0, stored_checksum = 0;
  bool is_readable = compute_checksum(context, path, sizeof stored_checksum, &checksum, &stored_checksum);
  return broadcast_int(context, is_readable && checksum == stored_checksum);
}
