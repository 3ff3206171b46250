/* Lets the runtime fail allocations and I/O, as protocol/failures.h describes. In library code:
 *
 *   %p = call ptr @malloc(i64 %n)      store (%outer << 12 | SITE), @__symsan_context
 *                                      %f = call ptr @__symsan_fallible(@malloc, SITE, NUMBER)
 *                                      %p = call ptr %f(i64 %n)
 *
 * System code works for its caller, so it asks too, but adds nothing to the context. So does an
 * allocator that test code defines, since the library may be given it as a hook. */
#pragma once

#include "pass/boundary/unit.h"

void failures_hook(struct unit *unit);
