// Dotted paths into a tree, as in phases.learn.duration. A list item is found by its name or its index.
#ifndef AMMON_NODE_PATH_H
#define AMMON_NODE_PATH_H

#include "config/node.h"

// "path.key", or whichever of the two is not empty.
const char *join_path(AmmonPool *pool, const char *path, const char *key);

// nullptr if there is no node at `path`.
const Node *node_find(const Node *root, const char *path);

// The deepest node that exists along `path`.
const Node *node_find_deepest(const Node *root, const char *path);

// Replaces *root by a tree with `value` at `path`, and leaves the old tree unchanged. A map is merged into the existing
// one, unless it names a type; `null` removes a key. After an error *root is unchanged.
[[nodiscard]] PetscErrorCode node_set(AmmonPool *pool, Node **root, const char *path, const Node *value);

#endif
