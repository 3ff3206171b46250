/* A set of labels that can be emptied in order, for use as a worklist. It is a bitmap with a second
 * bitmap of its non-zero words, so gaps are skipped quickly. All zero is an empty set. */
#pragma once

#include "protocol/expr.h"
#include "support/alloc.h"

struct label_set {
  uint64_t *words, *summary;
  size_t capacity;
};

static inline void label_set_free(struct label_set *set) {
  free(set->words);
  free(set->summary);
}

/* Makes room in an empty set for the labels below `count`. */
static inline void label_set_reserve(struct label_set *set, size_t count) {
  if (count <= set->capacity) return;
  label_set_free(set);
  set->capacity = 2 * count;
  set->words = xcalloc(set->capacity / 64 + 1, sizeof *set->words);
  set->summary = xcalloc(set->capacity / 4096 + 1, sizeof *set->summary);
}

static inline bool label_set_has(const struct label_set *set, label_t label) {
  return set->words[label / 64] >> label % 64 & 1;
}

static inline void label_set_add(struct label_set *set, label_t label) {
  set->words[label / 64] |= UINT64_C(1) << label % 64;
  set->summary[label / 4096] |= UINT64_C(1) << label / 64 % 64;
}

static inline void label_set_remove(struct label_set *set, label_t label) {
  if (!(set->words[label / 64] &= ~(UINT64_C(1) << label % 64)))
    set->summary[label / 4096] &= ~(UINT64_C(1) << label / 64 % 64);
}

/* Removes and returns the lowest label, or 0. All labels must lie between `from` and `to`. */
static inline label_t label_set_pop_lowest(struct label_set *set, label_t from, label_t to) {
  size_t group = from / 4096;
  for (; !set->summary[group]; group++)
    if (group == to / 4096) return 0;
  size_t word = 64 * group + __builtin_ctzll(set->summary[group]);
  label_t label = 64 * word + __builtin_ctzll(set->words[word]);
  label_set_remove(set, label);
  return label;
}

/* Removes and returns the highest label, or 0. None may be above `from`. */
static inline label_t label_set_pop_highest(struct label_set *set, label_t from) {
  size_t group = from / 4096;
  for (; !set->summary[group]; group--)
    if (group == 0) return 0;
  size_t word = 64 * group + 63 - __builtin_clzll(set->summary[group]);
  label_t label = 64 * word + 63 - __builtin_clzll(set->words[word]);
  label_set_remove(set, label);
  return label;
}
