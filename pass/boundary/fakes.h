/* A fake is test code that the library calls: a callback, an override, or a stub that is linked in.
 * What it hands back is an input (constants.h), within the expectations that it checks. */
#pragma once

#include "pass/boundary/unit.h"

/* Whether the first operand of a `ret` or a `store` is a number that a fake may return. Only the
 * runtime knows whether the library is the caller. */
bool fake_returns_constant(const struct unit *unit, LLVMValueRef instruction);

/* For cmocka's will_return(f, 5), a hash of "f" if this argument is the 5; otherwise 0. */
uint64_t fake_will_return(LLVMValueRef call, int index);

/* cmocka is usually not built by us, so a number loses its labels in its queue; this gives them
 * back where mock() returns. It also marks the framework's checks, which leave the library by
 * longjmp when they fail. */
void fakes_hook(struct unit *unit, LLVMValueRef function);
