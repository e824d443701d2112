// Registers cell types and rules that are not built in.
#ifndef AMMON_PLUGINS_H
#define AMMON_PLUGINS_H

#include "ammon.h"

// `binary_hash` is 0 for a type that does not come from a plug-in file.
[[nodiscard]] PetscErrorCode register_cell_type(AmmonContext *context, const AmmonCellType *type, uint64_t binary_hash);
[[nodiscard]] PetscErrorCode register_rule_type(AmmonContext *context, const AmmonRuleType *type, uint64_t binary_hash);

// Collective.
[[nodiscard]] PetscErrorCode load_plugin(AmmonContext *context, const char *path);

#endif
