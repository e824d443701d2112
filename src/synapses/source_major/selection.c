// Lists the synapses from active sources onto selected targets.
#include "base/bits.h"
#include "base/pool.h"
#include "synapses/source_major/storage.h"

// Bytes of 0 or 1 are faster than the caller's words, if enough rows share their conversion.
typedef struct {
  const int *words;
  const uint8_t *bytes;
  bool has_bytes;
} TargetMask;

// A bit for each of `count` synapses, set if its target is selected.
[[gnu::always_inline]] static inline uint32_t mask_selected(const int *targets, int count, TargetMask mask) {
  uint32_t bits = 0;
#pragma GCC unroll 16
  for (int k = count - 1; k >= 0; k--) {
    bits = 2 * bits + (mask.has_bytes ? mask.bytes[(unsigned)targets[k]] : mask.words[targets[k]] != 0);
    __asm__("" : "+r"(bits));  // keeps one instruction per term: reassociated or vectorised, this is twice as slow
  }
  return bits;
}

// Lists the selected positions among 1 to 64 from `first` on, and returns their count. It tests up to 7 beyond them.
[[gnu::always_inline]] static inline int list_selected(const int *targets, int first, int count,
                                                       ptrdiff_t prefetch_offset, TargetMask mask, int *positions) {
  uint64_t bits = 0;
  targets += first;
#pragma GCC unroll 8
  for (int k = 0; k < count && k < 64; k += 8) {
    if (k % 16 == 0) __builtin_prefetch(targets + k + prefetch_offset);
    bits |= (uint64_t)mask_selected(targets + k, 8, mask) << k;
  }
  return list_bits(bits, count, first, positions);
}

static void grow_selection(SourceMajor *storage, size_t count) {
  SynapseSelection *selection = &storage->selection;
  size_t capacity = 0;
  int **arrays[] = {&selection->positions, &selection->targets, &selection->rows};
  for (int n = 0; n < 3; n++) {
    capacity = selection->capacity;
    *arrays[n] = pool_ensure_capacity(storage->base.pool, *arrays[n], &capacity, count, sizeof(int));
  }
  selection->capacity = capacity;
}

// Copies the targets of the synapses from `first` on, while they are in the cache. Returns the count of synapses.
static inline int copy_targets(const SynapseSelection *selection, const int *targets, int first) {
  int *restrict selected_targets = selection->targets;
  for (int k = first, end = selection->count; k < end; k++) selected_targets[k] = targets[selection->positions[k]];
  return selection->count;
}

[[gnu::always_inline]] static inline void select_rows(SourceMajor *storage, AmmonActivity pre, TargetMask mask) {
  SynapseSelection *selection = &storage->selection;
  const int *targets = storage->entries.targets;
  int prefetch_distance = get_prefetch_distance(storage);
  constexpr int min_copy_count = 64;  // so that short rows share one loop
  int count = selection->count = 0, copied_count = 0;
  for (int n = 0; n < pre.count; n++) {
    RowCursor row = storage->rows[n];
    if (ammon_get_active_rate(pre, n) == 0) continue;
    size_t max_count = (size_t)count + (size_t)(row.end - row.next) + BIT_GROUP_SIZE;
    if (max_count > selection->capacity) grow_selection(storage, max_count);
    int *positions = selection->positions, previous_count = count;
    ptrdiff_t prefetch_offset = storage->rows[n + prefetch_distance].next - row.next;
    __builtin_prefetch(targets + storage->rows[n + prefetch_distance].next + 15);  // a short row may span two lines
    int first = row.next;
    for (; row.end - first > 64; first += 64)
      count += list_selected(targets, first, 64, prefetch_offset, mask, positions + count);
    if (row.end > first)
      count += list_selected(targets, first, row.end - first, prefetch_offset, mask, positions + count);
    int *rows = selection->rows + previous_count;
    do {
#pragma GCC unroll 1
      for (int g = 0; g < BIT_GROUP_SIZE; g++) rows[g] = n;
    } while ((rows += BIT_GROUP_SIZE) < selection->rows + count);
    selection->count = count;
    if (count - copied_count >= min_copy_count) copied_count = copy_targets(selection, targets, copied_count);
  }
  copy_targets(selection, targets, copied_count);
}

AMMON_VECTORIZED static void select_with_mask(SourceMajor *storage, AmmonActivity pre, const int *mask) {
  if (pre.count * get_density(storage) < 1) {
    select_rows(storage, pre, (TargetMask){mask});
    return;
  }
  uint8_t *restrict bytes = storage->byte_mask;
  for (int i = 0, count = storage->base.target_count; i < count; i++) bytes[i] = mask[i] != 0;
  select_rows(storage, pre, (TargetMask){mask, bytes, true});
}

void select_synapses(SourceMajor *storage, AmmonActivity pre, const int *mask) {
  list_rows(storage, pre);
  select_with_mask(storage, pre, mask);
}
