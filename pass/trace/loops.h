/* Counting inside tight loops, where an increment in memory would cost more than the loop's work.
 */
#pragma once

#include "pass/trace/sites.h"

/* The block at whose head a site is counted. */
struct landing {
  uint32_t site;
  LLVMBasicBlockRef block;
  bool is_counted;
};

typedef VEC(struct landing) landings_t;

/* Counts the landings that lie in small loops without calls, and marks them so. */
void loops_count_in_registers(const struct sites *sites, LLVMValueRef function,
                              landings_t *landings);
