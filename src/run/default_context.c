// The default context, and the functions of ammon.h that use it.
#include "ammon.h"
#include "base/error.h"

static AmmonContext default_context;

// Its pool stays, since the caller may destroy an input after PetscFinalize.
static PetscErrorCode reset_default_context() {
  default_context.is_default = false;
  return 0;
}

AmmonContext *ammon_get_default_context() {
  if (default_context.is_default) return &default_context;
  AmmonPool pool = default_context.pool;
  context_initialise(&default_context, PETSC_COMM_WORLD);
  if (pool.context) default_context.pool = pool;
  default_context.is_default = true;
  CHECK_OR_ABORT(&default_context, PetscRegisterFinalize(reset_default_context));
  return &default_context;
}

PetscErrorCode ammon_input_load(const char *path, AmmonInput **input) {
  return ammon_context_load_input(ammon_get_default_context(), path, input);
}

PetscErrorCode ammon_resume(const char *output, AmmonSimulation **simulation) {
  return ammon_context_resume(ammon_get_default_context(), output, simulation);
}

PetscErrorCode ammon_register_cell(const AmmonCellType *type) {
  return ammon_context_register_cell(ammon_get_default_context(), type);
}

PetscErrorCode ammon_register_rule(const AmmonRuleType *type) {
  return ammon_context_register_rule(ammon_get_default_context(), type);
}

PetscErrorCode ammon_load_plugin(const char *path) {
  return ammon_context_load_plugin(ammon_get_default_context(), path);
}

PetscErrorCode ammon_print_types(const char *name, bool markdown, FILE *stream) {
  return ammon_context_print_types(ammon_get_default_context(), name, markdown, stream);
}
