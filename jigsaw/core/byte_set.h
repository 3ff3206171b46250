/* A set of byte values, such as the domain of a variable. */
#pragma once

#include "jigsaw/core/bits.h"

struct byte_set {
  uint64_t words[4];
};

static inline bool byte_set_has(const struct byte_set *set, uint8_t value) {
  return set->words[value / 64] >> value % 64 & 1;
}

static inline unsigned byte_set_count(const struct byte_set *set) {
  unsigned count = 0;
  for (int i = 0; i < 4; i++)
    count += __builtin_popcountll(set->words[i]);
  return count;
}

/* Keeps the values that agree with `value` within `mask`. */
static inline void byte_set_restrict(struct byte_set *set, uint8_t value, uint8_t mask) {
  uint64_t low = UINT64_C(1) << (value & mask & 63);
  for (unsigned bit = 1; bit < 64; bit *= 2)
    if (!(mask & bit)) low |= low << bit;
  for (unsigned i = 0; i < 4; i++)
    set->words[i] &= (i << 6 ^ value) & mask & 0xc0 ? 0 : low;
}

/* Writes the values in rising order, and returns their number. */
static inline unsigned byte_set_list(const struct byte_set *set, uint8_t values[256]) {
  unsigned count = 0;
  for (unsigned i = 0; i < 4; i++)
    for (uint64_t word = set->words[i]; word; word &= word - 1)
      values[count++] = 64 * i + __builtin_ctzll(word);
  return count;
}

static inline bool byte_set_is_empty(const struct byte_set *set) {
  return !(set->words[0] | set->words[1] | set->words[2] | set->words[3]);
}

/* Keeps the values from `low` to `low + span`, modulo 256. */
static inline void byte_set_bound(struct byte_set *set, unsigned low, unsigned span) {
  int start = (int)low, end = start + (int)span + 1;
  for (int i = 0; i < 4; i++) {
    uint64_t skipped = width_mask(MAX(start - 64 * i, 0));
    uint64_t wrapped = width_mask(MAX(end - 256 - 64 * i, 0));
    set->words[i] &= (width_mask(MAX(end - 64 * i, 0)) & ~skipped) | wrapped;
  }
}

/* The value in the set that is closest to `value`, or `value` if the set is empty. */
static inline uint8_t byte_set_nearest(const struct byte_set *set, uint8_t value) {
  int best = -256;
  for (int i = 0; i < 4; i++) {
    uint64_t below = set->words[i] & width_mask(MAX(value - 64 * i, 0));
    uint64_t above = set->words[i] & ~below;
    if (below) best = 64 * i + (int)bit_length(below) - 1;
    if (!above) continue;
    int next = 64 * i + (int)trailing_zeros(above);
    return next - value <= value - best ? next : best;
  }
  return best < 0 ? value : best;
}
