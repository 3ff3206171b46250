/* Inserts the coverage counters: one for each function entry and each branch direction. */
#pragma once

#include "pass/coverage/sites.h"

/* Adds an increment for each of the function's sites that has a counter, and fills in `behind`. */
void counters_insert(struct sites *sites, LLVMValueRef function);
