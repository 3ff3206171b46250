/* Counting inside tight loops, where an increment in memory would cost more than the loop's work.
 */
#pragma once

#include "pass/coverage/sites.h"

/* The block at whose head a site is counted. */
struct counted_block {
  uint32_t site;
  LLVMBasicBlockRef block;
  bool is_counted;
};

typedef VEC(struct counted_block) counted_blocks_t;

/* Adds the counting for the blocks that lie in small loops without calls, and sets `is_counted`. */
void loops_count_in_registers(const struct sites *sites, LLVMValueRef function,
                              counted_blocks_t *counted_blocks);
