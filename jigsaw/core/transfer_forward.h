/* Interval and known-bits analysis, forward: the abstract value of a result from those of its
 * operands. For example, x & 15 lies in 0..15, and its high bits are known to be 0. */
#pragma once

#include "jigsaw/core/abstract_value.h"

/* For a node that is no leaf. `operand_width` is the width of its first operand. */
struct abstract_value transfer_forward(const struct node *node, unsigned operand_width,
                                       const struct abstract_value *const operands[3]);
