// Non-cryptographic hashes. The sum of indexed hashes is independent of order, so ranks can reduce it.
#ifndef AMMON_HASH_H
#define AMMON_HASH_H

#include <stdint.h>
#include <string.h>

// The finaliser of SplitMix64: bijective in `index` and in `value`.
static inline uint64_t hash_at(uint64_t index, uint64_t value) {
  uint64_t z = value + (index + 1) * 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

static inline uint64_t hash_number(uint64_t index, double number) {
  uint64_t bits = 0;
  memcpy(&bits, &number, sizeof bits);
  return hash_at(index, bits);
}

// FNV-1a.
static inline uint64_t hash_text(const char *text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (; *text; text++) hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
  return hash;
}

// Returns the sum of the hashes of `count` 32-bit words, indexed consecutively from `index`.
static inline uint64_t hash_words(uint64_t index, const void *words, size_t count) {
  uint64_t sum = 0;
  for (size_t n = 0; n < count; n++) {
    uint32_t word = 0;
    memcpy(&word, (const char *)words + n * sizeof word, sizeof word);
    sum += hash_at(index + n, word);
  }
  return sum;
}

#endif
