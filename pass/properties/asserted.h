/* Whether a test asserts that a comparison finds its sides equal. The code after the comparison is
 * run in thought, once for each answer, for as far as that alone decides where it goes. It is
 * asserted if only the answer "unequal" leads to a sign of failure, whatever macro or helper is
 * in between: an abort, an exit status, a message, a count of failures, or a framework's check. */
#pragma once

#include "pass/properties/comparisons.h"

/* `callers` are the calls of helpers that led to the comparison, outermost first. */
bool comparison_is_asserted(struct unit *unit, const struct found_comparison *found,
                            const values_t *callers);
