/* The switches of mutants and boundaries make a tight loop several times as slow, and only an
 * export needs them. So a function with a loop gets a second body, which has its counters and no
 * switch. */
#pragma once

#include <llvm-c/Core.h>

/* Copies the function's blocks. The copy runs while the i8 at `has_switches` is 0. Its instructions
 * lack the metadata of kind `mark`. Does nothing to a function whose blocks cannot be copied. */
void plain_body_add(LLVMValueRef function, LLVMValueRef has_switches, unsigned mark);
