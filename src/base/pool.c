#include "base/pool.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/error.h"

constexpr size_t CACHE_LINE_BYTES = 64;
constexpr size_t HUGE_PAGE_BYTES = 1 << 21;

static char *align_up(char *address, size_t alignment) {
  return address + (alignment - (uintptr_t)address % alignment) % alignment;
}

static void *allocate_zeroed(AmmonContext *context, size_t count, size_t size, size_t header_size) {
  void *memory = size && count > SIZE_MAX / 2 / size ? nullptr : calloc(1, count * size + header_size);
  if (memory) return memory;
  abort_call(context, PETSC_ERR_MEM, "out of memory: could not allocate %.3g GB more; use more ranks or nodes",
             (double)count * size / 1e9);
}

AmmonPool *pool_create(AmmonPool *parent) {
  AmmonPool *pool = allocate_zeroed(parent->context, 0, 0, sizeof *pool);
  *pool = (AmmonPool){parent->context, .parent = parent, .next_sibling = parent->first_child};
  return parent->first_child = pool;
}

void pool_clear(AmmonPool *pool) {
  while (pool->first_child) {
    AmmonPool *child = pool->first_child;
    pool->first_child = child->next_sibling;
    pool_clear(child);
    free(child);
  }
  while (pool->last_block) {
    void *block = pool->last_block;
    pool->last_block = *(void **)block;
    free(block);
  }
}

void pool_destroy(AmmonPool *pool) {
  AmmonPool **link = &pool->parent->first_child;
  while (*link != pool) link = &(*link)->next_sibling;
  *link = pool->next_sibling;
  pool_clear(pool);
  free(pool);
}

// Each block starts with a pointer to the previous one.
void *pool_reserve(AmmonPool *pool, size_t count, size_t size) {
  size_t alignment = count > 1 ? CACHE_LINE_BYTES : alignof(max_align_t);
  void *block = allocate_zeroed(pool->context, count, size, sizeof(void *) + alignment);
  *(void **)block = pool->last_block;
  pool->last_block = block;
  return align_up((char *)block + sizeof(void *), alignment);
}

void *ammon_alloc(AmmonPool *pool, size_t count, size_t size) {
  char *memory = pool_reserve(pool, count, size);
  if (count * size >= 2 * HUGE_PAGE_BYTES) {  // kernels jump between rows, so that small pages overflow the TLB
    char *start = align_up(memory, HUGE_PAGE_BYTES);
    madvise(start, (size_t)(memory + count * size - start) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
  }
  return memory;
}

void *pool_grow_array(AmmonPool *pool, void *items, int count, size_t size) {
  if (count & (count - 1)) return items;  // the capacity is the next power of two
  void *new_items = ammon_alloc(pool, count ? 2 * (size_t)count : 1, size);
  return count ? memcpy(new_items, items, (size_t)count * size) : new_items;
}

void *pool_ensure_capacity(AmmonPool *pool, void *items, size_t *capacity, size_t count, size_t size) {
  if (count <= *capacity) return items;
  void *new_items = pool_reserve(pool, 2 * count, size);
  if (*capacity) memcpy(new_items, items, *capacity * size);
  *capacity = 2 * count;
  return new_items;
}

char *pool_printf(AmmonPool *pool, const char *format, ...) {
  va_list arguments;
  va_start(arguments);
  size_t size = (size_t)vsnprintf(nullptr, 0, format, arguments) + 1;
  va_end(arguments);
  char *text = ammon_alloc(pool, 1, size);
  va_start(arguments);
  vsnprintf(text, size, format, arguments);
  va_end(arguments);
  return text;
}

char *pool_copy_string(AmmonPool *pool, const char *text) {
  size_t size = strlen(text) + 1;
  return memcpy(ammon_alloc(pool, 1, size), text, size);
}
