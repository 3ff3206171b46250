/* The pass that runs before optimisation, in every variant. It marks the boundary between test code
 * and the library: it lists the library's functions for the runtime, makes the literals of test
 * code changeable, and hooks test functions and their calls. protocol/boundary.h has the hooks. */
#pragma once

#include <llvm-c/Core.h>

void boundary_pass(LLVMModuleRef module);
