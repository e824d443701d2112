// HDF5 flushes its open files at exit, so a forked child would overwrite its parent's file with stale metadata. In a
// child, a guarded descriptor refers to an empty file in memory.
#ifndef AMMON_FORK_GUARD_H
#define AMMON_FORK_GUARD_H

#include <sys/queue.h>

typedef struct ForkGuard {
  int descriptor;
  bool is_active;
  LIST_ENTRY(ForkGuard) link;
} ForkGuard;

// The guard must not be moved or freed while it is active.
void fork_guard_activate(ForkGuard *guard, int descriptor);
void fork_guard_deactivate(ForkGuard *guard);

// Later writes to `descriptor` go to an empty file in memory.
void redirect_descriptor(int descriptor);

#endif
