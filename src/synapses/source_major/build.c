// Builds the rows in place. A target's afferents go to different rows, so they are first sorted into buckets of
// neighbouring rows. A full bucket then writes several synapses to each cache line that it touches.
#include "base/pool.h"
#include "synapses/source_major/storage.h"

constexpr int BUCKET_COUNT = 128;
constexpr int PREFETCH_DISTANCE = 16;

typedef struct {
  int source, target;
  double weight;
} BufferedSynapse;

struct InsertionBuffer {
  AmmonPool *pool;
  int source_shift;  // gives a source's bucket
  int counts[BUCKET_COUNT];
  ptrdiff_t bucket_capacity;
  BufferedSynapse *synapses;  // [bucket][bucket_capacity]
};

static InsertionBuffer *create_insertion_buffer(const AmmonSynapses *synapses) {
  constexpr int flush_count = 64;  // of each bucket
  AmmonPool *pool = pool_create(synapses->pool);
  InsertionBuffer *buffer = AMMON_NEW(pool, InsertionBuffer, 1);
  buffer->pool = pool;
  while (synapses->source_count >> buffer->source_shift >= BUCKET_COUNT) buffer->source_shift++;
  buffer->bucket_capacity = synapses->synapse_count / flush_count / BUCKET_COUNT | 7;  // not a power of two
  buffer->synapses = AMMON_NEW(pool, BufferedSynapse, BUCKET_COUNT * buffer->bucket_capacity + PREFETCH_DISTANCE);
  return buffer;
}

void source_major_count_afferents(AmmonSynapses *synapses, AmmonAfferents afferents) {
  int *row_starts = ((SourceMajor *)synapses)->row_starts;
  for (int n = 0; n < afferents.count; n++) row_starts[afferents.source[n] + 2]++;
}

SparseRows source_major_allocate(AmmonSynapses *synapses) {
  SourceMajor *storage = (SourceMajor *)synapses;
  AmmonPool *pool = synapses->pool;
  size_t synapse_count = (size_t)synapses->synapse_count;
  for (int j = 0; j < synapses->source_count; j++) storage->row_starts[j + 2] += storage->row_starts[j + 1];
  storage->entries =
      (Entries){AMMON_NEW(pool, int, synapse_count + 7), AMMON_NEW(pool, double, synapse_count)};
  storage->row_cache = row_cache_create(synapses, false);
  storage->zero_bits = AMMON_NEW(pool, uint8_t, synapse_count / 8 + sizeof(uint64_t));
  if (synapses->target_count) storage->insertion_buffer = create_insertion_buffer(synapses);
  return (SparseRows){storage->row_starts, storage->entries.targets, storage->entries.weights};
}

// row_starts[j + 1] moves from the start of row j to its end.
static void flush_bucket(const SourceMajor *storage, int bucket) {
  InsertionBuffer *buffer = storage->insertion_buffer;
  const BufferedSynapse *synapse = buffer->synapses + bucket * buffer->bucket_capacity;
  int *row_ends = storage->row_starts + 1;
  Entries entries = storage->entries;
  for (const BufferedSynapse *end = synapse + buffer->counts[bucket]; synapse < end; synapse++) {
    int prefetch_position = row_ends[synapse[PREFETCH_DISTANCE].source] + 1;
    int position = row_ends[synapse->source]++;
    __builtin_prefetch(entries.targets + prefetch_position, 1);
    __builtin_prefetch(entries.weights + prefetch_position, 1);
    entries.targets[position] = synapse->target;
    entries.weights[position] = synapse->weight;
  }
  buffer->counts[bucket] = 0;
}

void source_major_insert_afferents(AmmonSynapses *synapses, int target, AmmonAfferents afferents) {
  const SourceMajor *storage = (SourceMajor *)synapses;
  InsertionBuffer *buffer = storage->insertion_buffer;
  for (int n = 0; n < afferents.count; n++) {
    int bucket = afferents.source[n] >> buffer->source_shift;
    BufferedSynapse *synapse = buffer->synapses + bucket * buffer->bucket_capacity + buffer->counts[bucket];
    __builtin_prefetch(synapse + PREFETCH_DISTANCE, 1);
    *synapse = (BufferedSynapse){afferents.source[n], target, afferents.weight[n]};
    if (++buffer->counts[bucket] == buffer->bucket_capacity) flush_bucket(storage, bucket);
  }
  if (target < synapses->target_count - 1) return;
  for (int bucket = 0; bucket < BUCKET_COUNT; bucket++) flush_bucket(storage, bucket);
  pool_destroy(buffer->pool);
}
