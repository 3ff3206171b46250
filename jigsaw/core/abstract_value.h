/* An abstract value over-approximates the values that a node can have, by known bits and a range,
 * like LLVM's KnownBits and ConstantRange together. The range may wrap around from all ones to
 * zero, so it serves both signed and unsigned arithmetic. A span of 0 means a constant. */
#pragma once

#include "jigsaw/core/byte_set.h"

struct abstract_value {
  uint64_t zeros, ones; /* bits known to be 0, and 1; none lies above the width */
  uint64_t low, span;   /* the range: low, low + 1, ... low + span, modulo 2^width */
};

static inline struct abstract_value abstract_constant(uint64_t value, unsigned width) {
  return (struct abstract_value){~value & width_mask(width), value, value, 0};
}

static inline struct abstract_value abstract_between(uint64_t first, uint64_t last,
                                                     unsigned width) {
  return (struct abstract_value){.low = first & width_mask(width),
                                 .span = (last - first) & width_mask(width)};
}

/* Nothing is known: it contains every value. */
static inline struct abstract_value abstract_top(unsigned width) {
  return (struct abstract_value){.span = width_mask(width)};
}

static inline uint64_t abstract_known_bits(const struct abstract_value *abstract) {
  return abstract->zeros | abstract->ones;
}

/* Whether these bits of a value contradict no known bit. */
static inline bool abstract_allows_bits(const struct abstract_value *abstract, uint64_t value,
                                        uint64_t mask) {
  return !((value ^ abstract->ones) & abstract_known_bits(abstract) & mask);
}

static inline bool abstract_contains(const struct abstract_value *abstract, uint64_t value,
                                     unsigned width) {
  return abstract_allows_bits(abstract, value, UINT64_MAX) &&
         ((value - abstract->low) & width_mask(width)) <= abstract->span;
}

/* A range as plain integers, which does not wrap. */
struct interval {
  int128 min, max;
};

static inline struct interval unsigned_interval(const struct abstract_value *abstract,
                                                unsigned width) {
  uint64_t mask = width_mask(width);
  if (abstract->span > mask - abstract->low)
    return (struct interval){abstract->ones, ~abstract->zeros & mask};
  return (struct interval){abstract->low, abstract->low + abstract->span};
}

static inline struct interval signed_interval(const struct abstract_value *abstract,
                                              unsigned width) {
  int128 low = sign_extend(abstract->low, width), top = sign_bit(width) - 1;
  if (low + abstract->span > top) return (struct interval){-top - 1, top};
  return (struct interval){low, low + abstract->span};
}

static inline struct interval interval_of(const struct abstract_value *abstract, unsigned width,
                                          bool is_signed) {
  return is_signed ? signed_interval(abstract, width) : unsigned_interval(abstract, width);
}

static inline struct abstract_value abstract_range(int128 min, int128 max, unsigned width) {
  return (uint128)max - (uint128)min > width_mask(width) ? abstract_top(width)
                                                         : abstract_between(min, max, width);
}

/* Whichever has the smaller range. */
static inline struct abstract_value abstract_narrower(struct abstract_value a,
                                                      struct abstract_value b) {
  return a.span <= b.span ? a : b;
}

/* The set or the list must not be empty. */
struct abstract_value abstract_of_set(const struct byte_set *set);
struct abstract_value abstract_of_values(const uint64_t *values, size_t count, unsigned width);

/* Intersects `abstract` with `more`. Returns false if no value is in both. */
bool abstract_meet(struct abstract_value *abstract, const struct abstract_value *more,
                   unsigned width);

/* An abstract value that contains all values of both. */
struct abstract_value abstract_join(const struct abstract_value *a, const struct abstract_value *b,
                                    unsigned width);

/* Tightens the range by the known bits, and the known bits by the range. Returns false if they
 * contradict each other. */
bool abstract_reduce(struct abstract_value *abstract, unsigned width);

/* The nearest value in the given direction, 1 or -1, that has the known bits. It may wrap. */
uint64_t abstract_round(const struct abstract_value *abstract, uint64_t value, int direction,
                        unsigned width);
