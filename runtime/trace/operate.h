/* The operations of protocol/hooks.h, spelled with those of ops.def. */
#pragma once

#include "runtime/trace/term.h"

/* One lane of any operation that keeps lanes apart. It records the faults that the operation could
 * have. A result that the language leaves undefined has no label. */
struct term operate(struct operation operation, struct term a, struct term b, struct term c);

/* The same, for the operations that floats.c spells. */
struct term operate_on_floats(struct operation operation, struct term a, struct term b,
                              struct term c) SHARED(operate_on_floats);

/* The bit of one of the DO_*_OVERFLOWS. */
struct term overflows(enum operation_code code, struct term a, struct term b);

/* A signed number, clamped to what fits in `width` signed or unsigned bits. */
struct term saturate(struct term a, unsigned width, bool is_signed);

/* An integer of 65 to 128 bits; `high` has 64, of which those above the width are zero. */
struct big {
  struct term low, high;
};

/* An operation with such an integer as an operand or result; a narrower one is in `low`, with its
 * own width. False if there is no rule for it. */
bool operate_on_big(struct operation operation, struct big a, struct big b, struct big c,
                    struct big *result);
