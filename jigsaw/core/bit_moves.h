/* Operations that only move bits: extensions, extraction, concatenation, and shifts by a known
 * amount. Each bit of the result is a constant or a copy of one bit of an operand, so a requirement
 * on the result can be passed back exactly. */
#pragma once

#include "jigsaw/core/bits.h"

static inline bool op_is_shift(enum op op) {
  return op == OP_SHL || op == OP_LSHR || op == OP_ASHR;
}

static inline bool op_is_bit_move(enum op op) {
  return op == OP_ZEXT || op == OP_SEXT || op == OP_EXTRACT || op == OP_CONCAT;
}

/* The bits of operand `side` that these bits of the result are copies of. `from` is the width of
 * the first operand, and `amount` a shift's second. */
static inline uint64_t source_bits(const struct node *node, unsigned from, unsigned side,
                                   uint64_t amount, uint64_t bits) {
  uint64_t mask = width_mask(from);
  unsigned split = node->width - from;
  // clang-format off
  switch (node->op) {
  case OP_ZEXT: return bits & mask;
  case OP_SEXT: return (bits & mask) | (bits & ~mask ? sign_bit(from) : 0);
  case OP_EXTRACT: return bits << node->low;
  case OP_CONCAT: return side ? bits & width_mask(split) : bits >> split;
  case OP_SHL: return shift_right(bits, amount);
  case OP_LSHR: return shift_left(bits, amount) & mask;
  default:
    return (shift_left(bits, amount) & mask) |
           (bits & ~shift_right(mask, amount) ? sign_bit(from) : 0);
  }
  // clang-format on
}
