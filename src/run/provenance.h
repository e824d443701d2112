// Whether a stored file was made from a simulation's input, data files and plug-ins.
#ifndef AMMON_PROVENANCE_H
#define AMMON_PROVENANCE_H

#include "run/simulation.h"

// A plug-in is identified by its name and its tables, since a rebuild changes its binary.
typedef enum {
  REBUILD_WARNS,    // for an unfinished run, which must stay resumable
  REBUILD_DIFFERS,  // for a result, which can be recomputed; a rebuild that a new ABI version forced still only warns
} RebuildPolicy;

// Collective. `path` is a result, a segment or an input.yaml. Sets *difference to the first key that differs, or to a
// description, or to nullptr.
[[nodiscard]] PetscErrorCode find_stored_difference(AmmonSimulation *simulation, const char *path, RebuildPolicy policy,
                                                    const char **difference);

#endif
