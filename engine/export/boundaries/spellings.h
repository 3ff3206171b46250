/* A number that is read digit by digit has the path of its digits: no solver that keeps the path
 * turns `D834` into `DC00`. So where the input spells a compared value, it is spelt anew. */
#pragma once

#include "engine/execute/trace_copy.h"
#include "support/bytes.h"

/* Makes `changed` the text with `value` in the place of the label's own, in the same base and at
 * the same length. False if the text does not spell that, or there is no room. */
bool spelling_change(const struct exprs *exprs, label_t label, uint64_t value,
                     const struct bytes *text, struct bytes *changed);
