/* The ranges of facts as plain integers, which do not wrap. */
#pragma once

#include "jigsaw/facts.h"

struct bounds {
  int128 min, max;
};

static inline struct bounds unsigned_bounds(const struct facts *facts, unsigned width) {
  uint64_t mask = width_mask(width);
  if (facts->span > mask - facts->low) return (struct bounds){facts->ones, ~facts->zeros & mask};
  return (struct bounds){facts->low, facts->low + facts->span};
}

static inline struct bounds signed_bounds(const struct facts *facts, unsigned width) {
  int128 low = sign_extend(facts->low, width), top = sign_bit(width) - 1;
  if (low + facts->span > top) return (struct bounds){-top - 1, top};
  return (struct bounds){low, low + facts->span};
}

static inline struct bounds bounds_of(const struct facts *facts, unsigned width, bool is_signed) {
  return is_signed ? signed_bounds(facts, width) : unsigned_bounds(facts, width);
}

static inline struct facts range_of(int128 min, int128 max, unsigned width) {
  return (uint128)max - (uint128)min > width_mask(width) ? facts_none(width)
                                                         : facts_between(min, max, width);
}
