/* The note that tells the runtime which functions of this unit are library code, and what other
 * units cannot see of what it defines (protocol/traits.h). */
#pragma once

#include "pass/boundary/unit.h"

/* Call it while the code is still as clang made it. */
void traits_publish(struct unit *unit);

/* Whether the name or type of a defined function's parameter shows that it is no length. */
bool parameter_is_no_length(LLVMValueRef function, unsigned index);

/* The key under which the runtime finds the same, for an argument of a call; 0 if it is indirect.
 */
uint64_t parameter_key(LLVMValueRef call, int index);
