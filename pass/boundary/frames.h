/* Hooks the ways into and out of test functions: entry, return, exceptions and longjmp. */
#pragma once

#include "pass/boundary/unit.h"

void frames_hook_test(struct unit *unit, LLVMValueRef function);

/* Only where it catches what a failed test throws. */
void frames_hook_framework(struct unit *unit, LLVMValueRef function);
