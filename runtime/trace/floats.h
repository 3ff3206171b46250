/* The floating-point operations of protocol/hooks.h, built from those of ops.def. */
#pragma once

#include "runtime/trace/term.h"

/* Like operate(), which calls it for any operation on floats or doubles. */
struct term operate_on_floats(struct operation operation, struct term a, struct term b,
                              struct term c) SHARED(operate_on_floats);
