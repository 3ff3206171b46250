/* The floating-point operations of protocol/hooks.h, built from those of ops.def. */
#pragma once

#include "runtime/trace/term.h"

/* The bits of an LLVMRealPredicate. */
enum { WHEN_EQUAL = 1, WHEN_GREATER = 2, WHEN_LESS = 4, WHEN_UNORDERED = 8, WHEN_ANY = 15 };

/* Like operate(), which calls it for any operation on floats or doubles. */
struct term operate_on_floats(struct operation operation, struct term a, struct term b,
                              struct term c) SHARED(operate_on_floats);
