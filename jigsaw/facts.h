/* What is known of a value whatever the input: some of its bits, and a range. A range may wrap
 * around from all ones to zero, so one serves signed and unsigned arithmetic alike. Facts never
 * exclude a value that can occur. */
#pragma once

#include "jigsaw/byte_set.h"

struct facts {
  uint64_t zeros, ones; /* bits known to be 0, and 1; none lies above the width */
  uint64_t low, span;   /* the range: low, low + 1, ... low + span, modulo 2^width */
};

static inline struct facts facts_exactly(uint64_t value, unsigned width) {
  return (struct facts){~value & width_mask(width), value, value, 0};
}

static inline struct facts facts_between(uint64_t first, uint64_t last, unsigned width) {
  return (struct facts){.low = first & width_mask(width),
                        .span = (last - first) & width_mask(width)};
}

static inline struct facts facts_none(unsigned width) {
  return (struct facts){.span = width_mask(width)};
}

static inline uint64_t facts_known(const struct facts *facts) { return facts->zeros | facts->ones; }

/* Whether these bits of a value contradict no known bit. */
static inline bool facts_admit_bits(const struct facts *facts, uint64_t value, uint64_t mask) {
  return !((value ^ facts->ones) & facts_known(facts) & mask);
}

static inline bool facts_admit(const struct facts *facts, uint64_t value, unsigned width) {
  return facts_admit_bits(facts, value, UINT64_MAX) &&
         ((value - facts->low) & width_mask(width)) <= facts->span;
}

/* Of a set or a list that is not empty. */
struct facts facts_of_set(const struct byte_set *set);
struct facts facts_of_values(const uint64_t *values, size_t count, unsigned width);

/* Adds what `more` knows. Returns false if no value fits both. */
bool facts_meet(struct facts *facts, const struct facts *more, unsigned width);

/* The facts of a node that is no leaf. `operand_width` is that of its first operand. */
struct facts facts_apply(const struct node *node, unsigned operand_width,
                         const struct facts *const operands[3]);

/* What the facts of a node's result say of operand `side`, given those of its operands. */
struct facts facts_invert(const struct node *node, unsigned operand_width, unsigned side,
                          const struct facts *result, const struct facts *const operands[2]);

/* Narrows the facts of operand `side` of an integer comparison to the values for which it can give
 * `truth`. Returns false if there is none. */
bool facts_compare(struct facts *facts, enum op op, bool truth, unsigned side,
                   const struct facts *other, unsigned width);

/* The nearest value in the given direction, 1 or -1, that has the known bits. It may wrap. */
uint64_t facts_round(const struct facts *facts, uint64_t value, int direction, unsigned width);
