// The input reference, printed from the parameter tables: as text for a terminal, or as the manual's page.
#ifndef AMMON_REFERENCE_H
#define AMMON_REFERENCE_H

#include "ammon.h"

// As ammon_context_print_types.
[[nodiscard]] PetscErrorCode print_reference(AmmonContext *context, const char *name, bool markdown, FILE *stream);

#endif
