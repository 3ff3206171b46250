/* Hashes that are the same on every machine and in every release, for names that get stored. */
#pragma once

#include <stdint.h>
#include <string.h>

#ifdef __clang_analyzer__ /* the library's own code is not ours to analyse */
#include <xxhash.h>
#else
#define XXH_INLINE_ALL
#include <xxhash.h>
#endif

static inline uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes, size, seed);
}

static inline uint64_t hash_text(const char *text, uint64_t seed) {
  return hash_bytes(text, strlen(text), seed);
}

static inline uint64_t hash_number(uint64_t number, uint64_t seed) {
  return hash_bytes(&number, sizeof number, seed);
}
