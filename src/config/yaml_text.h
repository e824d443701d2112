// Parses and serializes YAML with libyaml.
#ifndef AMMON_YAML_TEXT_H
#define AMMON_YAML_TEXT_H

#include "config/node.h"

enum { MAX_INPUT_BYTES = 16 << 20 };

// `text` is null-terminated. Expands aliases and merge keys. Nodes take their origin from `location`, and their line
// too unless `is_file`.
PetscErrorCode yaml_parse(AmmonPool *pool, const char *text, size_t size, const Node *location, bool is_file,
                          Node **root);

const char *yaml_format(AmmonPool *pool, const Node *root);

#endif
