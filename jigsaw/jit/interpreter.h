/* Evaluates a normalized expression without compiling it, for those that are not yet hot. */
#pragma once

#include "jigsaw/jit/normalized_expr.h"
#include "jigsaw/jit/x86_64.h"

/* The parameters of kernel_code. */
struct kernel_call {
  const uint64_t *arguments;
  const uint8_t *columns, *tables;
  uint32_t *scores;
  uint32_t lanes, penalty;
};

/* One instruction's values. */
struct lane_block {
  uint64_t lane[LANE_BLOCK];
};

/* Does what the compiled code would. `registers` has a block for each instruction. */
uint32_t interpreter_run(struct normalized_expr expr, const struct kernel_call *call,
                         struct lane_block *registers, enum instruction_set set);
