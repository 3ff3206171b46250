/* Hooks the calls that may lead from test code into the library:
 *
 *   %r = call ptr @parse(ptr %text)      %c = call i32 @__symsan_call(@site, null, %text)
 *                                        %r = call ptr @parse(ptr %text)
 *                                        call void @__symsan_return(%c, ptrtoint %r)
 *
 * Framework and system functions are hooked too, in units that have test code, as a test may reach
 * the library through a template. */
#pragma once

#include "pass/boundary/unit.h"

struct planned_call {
  LLVMValueRef call;
  LLVMValueRef site;     /* its struct call_site; null if it cannot lead into the library */
  LLVMValueRef variadic; /* its struct variadic_call, or null */
};
typedef VEC(struct planned_call) planned_calls_t;

/* Describes the function's calls, while its code is still as clang made it. */
void calls_plan(struct unit *unit, LLVMValueRef function, planned_calls_t *plan);

void calls_hook(struct unit *unit, const struct planned_call *planned);

/* Puts the builder where control goes when the call returns. False if there is no such place. */
bool calls_position_after(const struct unit *unit, LLVMValueRef call);
