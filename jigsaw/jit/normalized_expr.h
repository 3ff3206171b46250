/* A normalized expression is one whose constants and variables have become arguments, as in JIGSAW.
 * So a + 3 < 10 and b + 7 < 99 are the same, and share compiled code. The interpreter and the
 * compiled code both evaluate one for many candidates at once, each in its own lane, and give the
 * same results. */
#pragma once

#include "protocol/expr.h"

enum {
  LANES = 256,     /* candidates in one run, at most */
  LANE_BLOCK = 32, /* their number is a multiple of this */
};

/* As a node, but operands are named by the position of their instruction. The last instruction is
 * the result, and has at most 32 bits. Unused fields are zero. */
struct instruction {
  uint8_t op, width, low;
  uint8_t from; /* the width of the first operand */
  uint32_t arg[3];
};

struct normalized_expr {
  const struct instruction *instructions;
  uint32_t count;
};

/* The compiled form. `arguments` has an element for each instruction: a constant's value, the
 * offset in `columns` of a variable's value in lane 0, or a lookup's offset in `tables` plus 2^32
 * times its element count.
 *
 * Where a lane's result is not zero, that result OR `penalty` is added to its score, which
 * saturates. The lowest score is returned. */
typedef uint32_t kernel_code(const uint64_t *arguments, const uint8_t *columns,
                             const uint8_t *tables, uint32_t *scores, uint32_t lanes,
                             uint32_t penalty);
