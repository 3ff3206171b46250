/* A shape is an expression with its constants and variables taken out, so that one piece of code
 * serves all expressions that differ only in those. The lane interpreter and the compiler both
 * evaluate shapes, for many candidates at once, and give the same results. */
#pragma once

#include "protocol/expr.h"

enum {
  LANES = 256,     /* candidates in a batch, at most */
  LANE_BLOCK = 32, /* their number is a multiple of this */
};

/* As a node, but operands are named by the position of their instruction. The last instruction is
 * the result, and has at most 32 bits. Unused fields are zero. */
struct instruction {
  uint8_t op, width, low;
  uint8_t from; /* the width of the first operand */
  uint32_t arg[3];
};

struct shape {
  const struct instruction *instructions;
  uint32_t count;
};

/* `arguments` has an entry for each instruction: a constant's value, the offset in `columns` of a
 * variable's value in lane 0, or a lookup's offset in `tables` plus 2^32 times its element count.
 *
 * Where a lane's result is not zero, that result OR `penalty` is added to its score, which
 * saturates. The lowest score is returned. */
typedef uint32_t shape_code(const uint64_t *arguments, const uint8_t *columns,
                            const uint8_t *tables, uint32_t *scores, uint32_t lanes,
                            uint32_t penalty);

/* In rising order. Scalar code evaluates one candidate at a time; it is there to be compared with.
 */
enum instruction_set { SET_SCALAR, SET_SSE2, SET_AVX2, SET_AVX512, SET_COUNT };

/* The best that this processor runs. */
enum instruction_set instruction_set_detect(void);
const char *instruction_set_name(enum instruction_set set);

struct batch {
  const uint64_t *arguments;
  const uint8_t *columns, *tables;
  uint32_t *scores;
  uint32_t lanes, penalty;
};

/* One instruction's values. */
struct lane_block {
  uint64_t lane[LANE_BLOCK];
};

/* Does what the shape's code would. `registers` has a block for each instruction. */
uint32_t shape_interpret(struct shape shape, const struct batch *batch,
                         struct lane_block *registers, enum instruction_set set);
