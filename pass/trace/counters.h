/* The counters of entries and directions. */
#pragma once

#include "pass/trace/sites.h"

/* Adds an increment for each of the function's sites that has a counter, and fills in `behind`. */
void counters_insert(struct sites *sites, LLVMValueRef function);
