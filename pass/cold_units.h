/* A *cold* unit is a large one that holds tests and little else: the loops that they exercise are
 * compiled elsewhere. Its code runs once for each call of the library, so compiling it well takes
 * longer than it ever saves. This is for the instrumented variant; the others are not optimised. */
#pragma once

#include "pass/ir/ir.h"

/* Before optimisation: marks the module if it is cold. */
void cold_units_pass(LLVMModuleRef module);

bool cold_units_is_marked(LLVMModuleRef module);
