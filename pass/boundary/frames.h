/* Hooks the ways into and out of test functions: entry, return, exceptions and longjmp. */
#pragma once

#include "pass/boundary/unit.h"

void frames_hook_test(struct unit *unit, LLVMValueRef function);

/* Hooks only the places where a framework's function catches an exception or a longjmp. */
void frames_hook_framework(struct unit *unit, LLVMValueRef function);
