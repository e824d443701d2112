// Reads the values that have no keys of their own: numbers, choices, selections and inline tables.
#ifndef AMMON_VALUES_H
#define AMMON_VALUES_H

#include "config/cursor.h"

[[nodiscard]] PetscErrorCode read_value(Cursor cursor, const AmmonParam *param, void *value);

// Reads one of the strings in `allowed`, and stores its index in `index`.
[[nodiscard]] PetscErrorCode read_choice(Cursor cursor, const StringList *allowed, int *index);

// Checks the shape and range of a table that was loaded from `variable` of a file.
[[nodiscard]] PetscErrorCode check_loaded_table(Cursor cursor, const AmmonParam *param, const char *variable,
                                                AmmonTable table);

// Describes the values that `param` allows, such as "a number above 0, in m".
const char *describe_allowed(AmmonPool *pool, const AmmonParam *param);

// Formats `number` so that all YAML parsers read the same value: YAML 1.1 parses 010 as 8, and 1e-3 as a string.
const char *format_number(AmmonPool *pool, double number);

#endif
