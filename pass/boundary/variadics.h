/* Lets the runtime compare what a variadic function reads with what test code passed to it. */
#pragma once

#include "pass/boundary/unit.h"

/* The call's struct variadic_call, or null if it is not variadic or its callee cannot be followed.
 * Call it while the code is still as clang made it. */
LLVMValueRef variadics_describe(struct unit *unit, LLVMValueRef call, uint32_t id);

/* Whether there is a pointer among the arguments after the fixed ones. */
bool variadics_pass_pointers(LLVMValueRef call);

/* Hooks each va_start and va_arg, in code of any role. */
void variadics_hook_reads(struct unit *unit);
