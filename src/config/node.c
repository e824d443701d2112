#include "config/node.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/hash.h"

Node *node_create(AmmonPool *pool, NodeKind kind, const Node *location) {
  Node *node = AMMON_NEW(pool, Node, 1);
  *node = (Node){.kind = kind, .text = "", .origin = location->origin, .line = location->line};
  return node;
}

Node *node_create_text(AmmonPool *pool, const char *text, const Node *location) {
  Node *node = node_create(pool, NODE_TEXT, location);
  node->text = text;
  return node;
}

Node *node_copy(AmmonPool *pool, const Node *node) {
  Node *copy = node_create(pool, node->kind, node);
  copy->key = node->key;
  copy->text = node->text;
  copy->follows_comma_directly = node->follows_comma_directly;
  copy->has_unit = node->has_unit;
  copy->is_stored = node->is_stored;
  copy->copied_from = (Node *)node;
  if (node->removed_keys) copy->removed_keys = node_copy(pool, node->removed_keys);
  for (int i = 0; i < node->count; i++) node_add(pool, copy, node->children[i]->key, node->children[i]);
  return copy;
}

Node *node_clone(AmmonPool *pool, const Node *node) {
  Node *clone = node_copy(pool, node);
  clone->key = node->key ? pool_copy_string(pool, node->key) : nullptr;
  clone->copied_from = nullptr;
  if (node->removed_keys) clone->removed_keys = node_clone(pool, node->removed_keys);
  clone->text = pool_copy_string(pool, node->text);
  clone->origin = pool_copy_string(pool, node->origin);
  for (int i = 0; i < node->count; i++) clone->children[i] = node_clone(pool, node->children[i]);
  return clone;
}

Node *node_add(AmmonPool *pool, Node *parent, const char *key, Node *child) {
  child->key = key;
  return *POOL_APPEND(pool, parent->children, parent->count) = child;
}

Node *node_get_child(const Node *map, const char *key) {
  for (int i = 0; map && map->kind == NODE_MAP && i < map->count; i++)
    if (!strcmp(map->children[i]->key, key)) return map->children[i];
  return nullptr;
}

bool node_has_text(const Node *node, const char *text) {
  return node && node->kind == NODE_TEXT && !strcmp(node->text, text);
}

bool node_is_empty(const Node *node) {
  return node_has_text(node, "") || node_has_text(node, "~") || node_has_text(node, "null");
}

// Decimal notation only: strtod alone would also accept "inf", "nan" and hexadecimal.
bool node_parse_number(const Node *node, double *number) {
  char *end = nullptr;
  *number = strtod(node->text, &end);
  return end != node->text && !*end && !node->text[strspn(node->text, "0123456789+-.eE")];
}

bool node_parse_bool(const Node *node, bool *value) {
  static const char *const bool_literals[] = {"false", "true", "no", "yes", "off", "on"};
  for (size_t i = 0; i < sizeof bool_literals / sizeof *bool_literals; i++) {
    *value = i % 2;
    if (!strcasecmp(node->text, bool_literals[i])) return true;
  }
  return false;
}

void node_mark_stored(Node *node) {
  node->is_stored = true;
  for (int i = 0; i < node->count; i++) node_mark_stored(node->children[i]);
}

bool node_derives_from(const Node *node, const Node *source) {
  while (node && node != source) node = node->copied_from;
  return node;
}

// The first key whose values differ between two maps, or nullptr.
static const char *find_differing_key(const Node *a, const Node *b) {
  for (int i = 0; i < a->count; i++)
    if (!node_is_equal(a->children[i], node_get_child(b, a->children[i]->key))) return a->children[i]->key;
  for (int i = 0; i < b->count; i++)
    if (!b->children[i]->is_implicit && !node_get_child(a, b->children[i]->key)) return b->children[i]->key;
  return nullptr;
}

bool node_is_equal(const Node *a, const Node *b) {
  if (a == b) return true;
  if (!a || !b) return (a ? a : b)->is_implicit;
  if (a->kind != b->kind) return false;
  if (a->kind == NODE_MAP) return !find_differing_key(a, b);
  if (a->content_hash || b->content_hash)
    return !a->content_hash || !b->content_hash || a->content_hash == b->content_hash;
  double x = 0, y = 0;
  if (a->kind == NODE_TEXT)
    return node_parse_number(a, &x) && node_parse_number(b, &y) ? x == y : !strcmp(a->text, b->text);
  if (a->count != b->count) return false;
  for (int i = 0; i < a->count; i++)
    if (!node_is_equal(a->children[i], b->children[i])) return false;
  return true;
}

const char *node_find_difference(AmmonPool *pool, const Node *a, const Node *b) {
  if (!a || !b || a->kind != NODE_MAP || b->kind != NODE_MAP) return node_is_equal(a, b) ? nullptr : "";
  const char *key = find_differing_key(a, b);
  const char *subpath = key ? node_find_difference(pool, node_get_child(a, key), node_get_child(b, key)) : nullptr;
  return subpath ? pool_printf(pool, "%s%s%s", key, *subpath ? "." : "", subpath) : nullptr;
}

typedef enum { BY_CONTENTS, BY_PATHS, AS_STORED } HashMode;

static uint64_t hash_tree(const Node *node, HashMode mode) {
  double number = 0;
  if (mode == BY_CONTENTS && node->content_hash) return node->content_hash;
  if (mode == BY_PATHS && node->version_1_path) return hash_text(node->version_1_path);
  if (node->kind == NODE_TEXT) return node_parse_number(node, &number) ? hash_number(0, number) : hash_text(node->text);
  uint64_t hash = node->kind;
  for (int i = 0; i < node->count; i++) {
    const Node *child = node->children[i];
    if (mode == AS_STORED || !child->is_implicit)
      hash += hash_at(node->kind == NODE_MAP ? hash_text(child->key) : (uint64_t)i, hash_tree(child, mode));
  }
  return hash;
}

uint64_t node_hash(const Node *node) { return hash_tree(node, BY_CONTENTS); }
uint64_t node_hash_with_paths(const Node *node) { return hash_tree(node, BY_PATHS); }
uint64_t node_hash_as_stored(const Node *node) { return hash_tree(node, AS_STORED); }

void node_set_error(AmmonContext *context, const Node *node, const char *path, const char *format, ...) {
  char reason[1000], line[16] = "";
  va_list arguments;
  va_start(arguments);
  vsnprintf(reason, sizeof reason, format, arguments);
  va_end(arguments);
  if (node->line) snprintf(line, sizeof line, ":%d", node->line);
  context_set_error(context, PETSC_ERR_USER_INPUT, true, "%s%s: %.200s%s%s", node->origin, line, path,
                    *path ? ": " : "", reason);
}
