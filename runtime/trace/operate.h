/* The operations of protocol/hooks.h, built from those of ops.def. */
#pragma once

#include "runtime/trace/term.h"

/* One lane of any operation that keeps lanes apart. It records the faults that the operation could
 * have. A result that the language leaves undefined has no label. */
struct term operate(struct operation operation, struct term a, struct term b, struct term c);

/* The bit of one of the DO_*_OVERFLOWS. */
struct term overflows(enum operation_code code, struct term a, struct term b);

/* A signed number, clamped to what fits in `width` signed or unsigned bits. */
struct term saturate(struct term a, unsigned width, bool is_signed);
