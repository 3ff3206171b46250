/* Interval and known-bits analysis, backward: what a result says about one of its operands. For
 * example, if x + 3 lies in 10..20, then x lies in 7..17. */
#pragma once

#include "jigsaw/core/abstract_value.h"

/* The values that operand `side` can have, given the abstract values of the result and the
 * operands. */
struct abstract_value transfer_backward(const struct node *node, unsigned operand_width,
                                        unsigned side, const struct abstract_value *result,
                                        const struct abstract_value *const operands[2]);

/* Narrows `abstract`, which is operand `side` of an integer comparison, to the values for which the
 * comparison can give `truth`. Returns false if there is none. */
bool transfer_comparison(struct abstract_value *abstract, enum op op, bool truth, unsigned side,
                         const struct abstract_value *other, unsigned width);
