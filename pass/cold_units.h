/* A *cold* unit is a large one that holds tests and little else: the loops that they exercise are
 * compiled elsewhere. Its code runs once for each call of the library, so compiling it well takes
 * longer than it ever saves. This is for the instrumented variant; the others are not optimised. */
#pragma once

#include "pass/ir/ir.h"

/* Before optimisation: marks the module if it is cold. */
void cold_units_pass(LLVMModuleRef module);

/* After instrumentation: has a cold module's machine code made as at -O0. */
void cold_units_finish(const struct ir *ir);
