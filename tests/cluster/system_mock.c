// A preloaded library that imitates shared file systems, and counts zlib's calls. Environment variables switch it on:
//   MOCK_FLOCK_ERRNO       flock fails with this errno, or with 0 succeeds for all, as it does between GPFS nodes
//   MOCK_FCNTL_ERRNO       a lock by fcntl fails with this errno
//   MOCK_STALE_LOOKUP      on ranks above 0, a name of a netCDF file keeps resolving to the first file that had it
//   MOCK_ZLIB_LOG          a line "RANK deflate|inflate BYTES" is appended to this file for each stream
//   MOCK_DEFLATE_SLOWDOWN  MPI_Wtime advances only with deflated bytes, and this many times as fast on rank 1
//   MOCK_SYNC_ERRNO        the first fdatasync fails with this errno
//   MOCK_JOIN_DELAY        microseconds that each large write takes longer, once the join has begun
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define CALL_NEXT(function, ...) ((__extension__(typeof(function) *) dlsym(RTLD_NEXT, #function))(__VA_ARGS__))

static int get_environment_integer(const char *name) {
  const char *text = getenv(name);
  return text ? (int)strtol(text, nullptr, 10) : 0;
}

static int get_rank() { return get_environment_integer("PMIX_RANK") + get_environment_integer("PMI_RANK"); }

int flock(int descriptor, int operation) {
  if (!getenv("MOCK_FLOCK_ERRNO")) return CALL_NEXT(flock, descriptor, operation);
  errno = get_environment_integer("MOCK_FLOCK_ERRNO");
  return errno ? -1 : 0;
}

int fcntl(int descriptor, int command, ...) {
  va_list arguments;
  va_start(arguments);
  void *argument = va_arg(arguments, void *);
  va_end(arguments);
  if (command != F_OFD_SETLK || !getenv("MOCK_FCNTL_ERRNO")) return CALL_NEXT(fcntl, descriptor, command, argument);
  errno = get_environment_integer("MOCK_FCNTL_ERRNO");
  return -1;
}

// Linux reports a failed writeback once.
int fdatasync(int descriptor) {
  static bool was_called;
  if (was_called || !getenv("MOCK_SYNC_ERRNO")) return CALL_NEXT(fdatasync, descriptor);
  was_called = true;
  errno = get_environment_integer("MOCK_SYNC_ERRNO");
  return -1;
}

// A deleted file gives ESTALE on NFS, after which the client looks the name up again.
static int open_cached_file(const char *path, int flags, mode_t mode) {
  constexpr int capacity = 1000;
  static struct {
    char *path;
    int descriptor;
  } cache[capacity];
  static int count = 0;
  struct stat status;
  for (int n = 0; n < count; n++) {
    if (strcmp(cache[n].path, path) != 0 || fstat(cache[n].descriptor, &status) || !status.st_nlink) continue;
    char cached_path[32];
    snprintf(cached_path, sizeof cached_path, "/proc/self/fd/%d", cache[n].descriptor);
    return CALL_NEXT(open, cached_path, flags, mode);
  }
  int descriptor = CALL_NEXT(open, path, flags, mode);
  if (descriptor >= 0 && count < capacity) cache[count++] = (typeof(*cache)){strdup(path), dup(descriptor)};
  return descriptor;
}

static bool is_joining = false;

int open(const char *path, int flags, ...) {
  va_list arguments;
  va_start(arguments);
  mode_t mode = va_arg(arguments, mode_t);
  va_end(arguments);
  is_joining |= !fnmatch("*/draft-result-*", path, 0);
  bool is_cached = getenv("MOCK_STALE_LOOKUP") && get_rank() > 0 && !fnmatch("*.part/*.nc", path, 0);
  return is_cached ? open_cached_file(path, flags, mode) : CALL_NEXT(open, path, flags, mode);
}

static void log_zlib_call(const char *operation, uLong byte_count) {
  const char *path = getenv("MOCK_ZLIB_LOG");
  FILE *log = path ? fopen(path, "a") : nullptr;
  if (!log) return;
  fprintf(log, "%d %s %lu\n", get_rank(), operation, byte_count);
  fclose(log);
}

static double deflated_byte_count;

double MPI_Wtime() {
  int slowdown = get_environment_integer("MOCK_DEFLATE_SLOWDOWN");
  return slowdown ? 1e-8 * deflated_byte_count * (get_rank() == 1 ? slowdown : 1) : CALL_NEXT(MPI_Wtime);
}

int deflateEnd(z_streamp stream) {
  deflated_byte_count += (double)stream->total_in;
  log_zlib_call("deflate", stream->total_in);
  return CALL_NEXT(deflateEnd, stream);
}

int inflateEnd(z_streamp stream) {
  log_zlib_call("inflate", stream->total_out);
  return CALL_NEXT(inflateEnd, stream);
}

ssize_t pwrite(int descriptor, const void *bytes, size_t size, off_t offset) {
  if (is_joining && size > 10'000) usleep((useconds_t)get_environment_integer("MOCK_JOIN_DELAY"));
  return CALL_NEXT(pwrite, descriptor, bytes, size, offset);
}
