// A cell type that delays a probe. At probed bin number STALL_AT, it sleeps for 1.05 s and then raises STALL_SIGNAL.
#include <signal.h>
#include <stdlib.h>
#include <time.h>

#include "ammon/cell.h"

static long get_environment_integer(const char *name) {
  const char *text = getenv(name);
  return text ? strtol(text, nullptr, 10) : 0;
}

static void fire(AmmonCells *cells, const AmmonMoment *moment, float *rate) {
  static long probed_bin_count = 0;
  for (int i = 0; i < cells->block.count; i++) rate[i] = (float)moment->pose.position.x;
  if (!moment->probing || ++probed_bin_count != get_environment_integer("STALL_AT")) return;
  nanosleep(&(struct timespec){1, 50000000}, nullptr);
  raise((int)get_environment_integer("STALL_SIGNAL"));
}

const AmmonCellType ammon_plugin_cell = {{"stalling", "Fires at the animal's x."}, .fire = fire};
