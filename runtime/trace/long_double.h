/* x87's long double, as a 64-bit significand and 16 bits of sign and exponent. Comparing two is
 * exact. Arithmetic is that of doubles, with the last bits as they were in this run; so an answer
 * that needs just those bits may miss. */
#pragma once

#include "runtime/trace/int128.h"

/* Like operate_on_int128, for an operation on floats. Any other operand or result is in `low`. */
bool operate_on_long_doubles(struct operation operation, struct term128 a, struct term128 b,
                             struct term128 c, struct term128 *result);

/* Whether that is the function for the operation. */
bool operation_has_long_double(struct operation operation);
