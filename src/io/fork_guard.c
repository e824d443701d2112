#include "io/fork_guard.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

static LIST_HEAD(, ForkGuard) active_guards;

void redirect_descriptor(int descriptor) {
  int memory_descriptor = memfd_create("ammon", MFD_CLOEXEC);
  if (memory_descriptor < 0) return;
  dup2(memory_descriptor, descriptor);
  close(memory_descriptor);
}

static void redirect_guarded_descriptors() {
  for (const ForkGuard *guard = LIST_FIRST(&active_guards); guard; guard = LIST_NEXT(guard, link))
    redirect_descriptor(guard->descriptor);
}

void fork_guard_activate(ForkGuard *guard, int descriptor) {
  static bool has_handler = false;
  has_handler = has_handler || !pthread_atfork(nullptr, nullptr, redirect_guarded_descriptors);
  *guard = (ForkGuard){descriptor, .is_active = true};
  LIST_INSERT_HEAD(&active_guards, guard, link);
}

void fork_guard_deactivate(ForkGuard *guard) {
  if (guard->is_active) LIST_REMOVE(guard, link);
  guard->is_active = false;
}
