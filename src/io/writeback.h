// Syncs a growing file in the background, so that the fsync that commits it has little left to do.
#ifndef AMMON_WRITEBACK_H
#define AMMON_WRITEBACK_H

#include <pthread.h>

// It must not be moved or freed, nor its descriptor closed, before writeback_wait.
typedef struct {
  int descriptor;
  bool drops_written_pages;  // from the page cache, where a join would evict the segments that it has still to read

  size_t unsynced_bytes;  // written since the last sync began
  pthread_t thread;       // of that sync; it calls neither MPI nor HDF5
  bool has_thread;
  int error_number;
} Writeback;

// Both return 0, or the errno of a finished sync. The caller must raise it, since no later fsync reports it again.
int writeback_add_bytes(Writeback *writeback, size_t byte_count);
int writeback_wait(Writeback *writeback);

#endif
