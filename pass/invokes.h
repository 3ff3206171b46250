/* The instruction selector for unoptimised code does not know `invoke`, and leaves the whole of a
 * block that ends in one to the slow selector. */
#pragma once

#include <llvm-c/Core.h>

/* Gives the invoke at the end of each long block a block of its own. */
void invokes_set_apart(LLVMValueRef function);
