/* The pass that runs after optimisation and before the sanitizers. It adds the site table and the
 * coverage counters, and in the instrumented variant a traced body for each function. */
#pragma once

#include <llvm-c/Core.h>

void instrument_pass(LLVMModuleRef module);
