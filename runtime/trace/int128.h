/* Operations on integers of 65 to 128 bits, built from operations on their two halves. */
#pragma once

#include "runtime/trace/term.h"

/* An integer of 65 to 128 bits; `high` has 64, of which those above the width are zero. */
struct term128 {
  struct term low, high;
};

/* An operation with such an integer as an operand or result; a narrower one is in `low`, with its
 * own width. False if there is no rule for it. */
bool operate_on_int128(struct operation operation, struct term128 a, struct term128 b,
                       struct term128 c, struct term128 *result);
