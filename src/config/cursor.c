#include "config/cursor.h"

#include <ctype.h>

#include "config/node_path.h"

constexpr int MAX_NAME_LENGTH = 32;  // MATLAB allows 63 characters in a variable's name

Cursor cursor_get_child(Cursor parent, const char *key) {
  return (Cursor){parent.reader, node_get_child(parent.node, key), join_path(parent.reader->pool, parent.path, key),
                  node_get_child(parent.original, key), parent.is_immutable};
}

PetscErrorCode check_verdict(Cursor cursor, const char *subpath, const AmmonVerdict *verdict) {
  if (!verdict->key) return 0;
  AmmonPool *pool = cursor.reader->pool;
  subpath = join_path(pool, subpath, verdict->key);
  return node_raise_error(pool->context, node_find_deepest(cursor.node, subpath), join_path(pool, cursor.path, subpath),
                          "%s", verdict->reason);
}

PetscErrorCode check_effect(Cursor cursor, const char *subpath, const AmmonVerdict *verdict) {
  if (!verdict->key) return 0;
  const Node *node = node_find_deepest(cursor.node, join_path(cursor.reader->pool, subpath, verdict->key));
  bool is_exempt = cursor.reader->defaults_version == 1 || !cursor.reader->override_paths.count;
  return node->is_stored && is_exempt ? 0 : check_verdict(cursor, subpath, verdict);
}

PetscErrorCode check_keys(Cursor cursor, const StringList *allowed) {
  AmmonPool *pool = cursor.reader->pool;
  Node *map = cursor.node;
  if (node_is_empty(map)) map->kind = NODE_MAP;
  if (map->kind != NODE_MAP)
    return cursor_raise_error(cursor, "must be a section of `key: value` pairs; %s", format_suggestion(allowed, ""));
  if (map->removed_keys) PetscCall(check_keys((Cursor){cursor.reader, map->removed_keys, cursor.path}, allowed));
  for (int i = 0; i < map->count; i++) {
    const Node *child = map->children[i];
    const char *key = child->key;
    if (string_list_find(allowed, key) >= 0) continue;
    if (i && *key >= '0' && *key <= '9' && node_is_empty(child)) {  // {width: 0,5} is parsed as two keys
      const Node *previous = map->children[i - 1];
      return node_raise_error(pool->context, child, join_path(pool, cursor.path, previous->key),
                              "'%.30s,%.30s' has a comma; write numbers with a decimal point and no commas",
                              previous->text, key);
    }
    return node_raise_error(pool->context, child, join_path(pool, cursor.path, key), "unknown key; %s",
                            strchr(key, ':') ? "put a space after the colon" : format_suggestion(allowed, key));
  }
  return 0;
}

PetscErrorCode check_name(Cursor cursor, const char *name) {
  bool is_valid = isalpha((unsigned char)*name) && strlen(name) <= MAX_NAME_LENGTH;
  for (const char *character = name; *character; character++)
    is_valid &= isalnum((unsigned char)*character) || *character == '_';
  if (is_valid) return 0;
  return cursor_raise_error(cursor, "a name starts with a letter and has up to %d letters, digits and underscores",
                            MAX_NAME_LENGTH);
}
