// It has its own thread, since glibc's aio_fsync does not complete in a child that was forked just after an earlier
// one.
#include "io/writeback.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

// Unlike sync_file_range, fdatasync also flushes the cache of the disk or of the file server.
static void *sync_file(void *data) {
  Writeback *writeback = data;
  if (TEMP_FAILURE_RETRY(fdatasync(writeback->descriptor)) && errno != EINVAL) writeback->error_number = errno;
  if (writeback->drops_written_pages) posix_fadvise(writeback->descriptor, 0, 0, POSIX_FADV_DONTNEED);
  return nullptr;
}

int writeback_add_bytes(Writeback *writeback, size_t byte_count) {
  constexpr size_t min_sync_bytes = 4 << 20;
  writeback->unsynced_bytes += byte_count;
  if (writeback->unsynced_bytes < min_sync_bytes) return 0;
  if (writeback->has_thread && pthread_tryjoin_np(writeback->thread, nullptr)) return 0;
  int error_number = writeback->error_number;
  writeback->has_thread = !error_number && !pthread_create(&writeback->thread, nullptr, sync_file, writeback);
  writeback->unsynced_bytes = 0;
  return error_number;
}

int writeback_wait(Writeback *writeback) {
  if (writeback->has_thread) pthread_join(writeback->thread, nullptr);
  writeback->has_thread = false;
  return writeback->error_number;
}
