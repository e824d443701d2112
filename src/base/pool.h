// Memory that is freed all at once. Pools form a tree, and destroying one destroys its children.
#ifndef AMMON_POOL_H
#define AMMON_POOL_H

#include "ammon/type.h"

struct AmmonPool {
  AmmonContext *context;  // receives out-of-memory errors
  void *last_block;
  AmmonPool *parent, *first_child, *next_sibling;
};

[[nodiscard]] AmmonPool *pool_create(AmmonPool *parent);
void pool_destroy(AmmonPool *pool);

// Frees the blocks and children of `pool`, which remains usable.
void pool_clear(AmmonPool *pool);

// As ammon_alloc, for a worst-case size: only the pages that are written take memory.
[[nodiscard]] void *pool_reserve(AmmonPool *pool, size_t count, size_t size);

[[nodiscard]] char *pool_printf(AmmonPool *pool, const char *format, ...) AMMON_PRINTF(2);
[[nodiscard]] char *pool_copy_string(AmmonPool *pool, const char *text);

// Returns an array with the contents of `items` and *capacity >= count. *capacity is 0 while `items` is nullptr.
[[nodiscard]] void *pool_ensure_capacity(AmmonPool *pool, void *items, size_t *capacity, size_t count, size_t size);

// Returns an array with capacity for count + 1 items. Only this function may have allocated `items`.
[[nodiscard]] void *pool_grow_array(AmmonPool *pool, void *items, int count, size_t size);

// Evaluates to a pointer to the new last item, and increments `count`.
#define POOL_APPEND(pool, items, count)                                                                  \
  ((items) = (typeof(items))pool_grow_array((pool), (void *)(items), (count), sizeof(typeof(*(items)))), \
   &(items)[(count)++])

#endif
