/* A function's control-flow graph: block order, dominators and branch directions. */
#pragma once

#include "support/alloc.h"
#include "support/table.h"

#include <llvm-c/Core.h>

/* The blocks that can be reached, in reverse post-order: a value is defined before it is used,
 * except by a phi. */
struct cfg {
  VEC(LLVMBasicBlockRef) blocks;
  struct table positions;
};

struct cfg cfg_create(LLVMValueRef function);
void cfg_destroy(struct cfg *cfg);

/* The block's index in `blocks`, or -1 if it cannot be reached. */
long cfg_position(const struct cfg *cfg, LLVMBasicBlockRef block);

/* For each block, the position of its immediate dominator. The caller frees the array. */
uint32_t *cfg_dominators(const struct cfg *cfg);

/* The set of the blocks that lie in a loop, and of some that lead to one with several ways in. */
struct table cfg_looped_blocks(const struct cfg *cfg);

/* The directions of a br, switch or indirectbr are its distinct successors, in order. Any other
 * instruction, and one with a single way out, has none. */
struct directions {
  VEC(LLVMBasicBlockRef) targets;
  VEC(uint32_t) of_successor;
};

struct directions directions_create(LLVMValueRef terminator);
void directions_destroy(struct directions *directions);
