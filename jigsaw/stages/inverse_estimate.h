/* Solves one arithmetic or float operation for one of its operands: for x * y == r, x is about r /
 * y. Rounding may leave the estimate a step or two off, so the caller also tries its neighbours. */
#pragma once

#include "jigsaw/core/expr_graph.h"

/* A value for operand `side` that brings the node to `result`, or close to it. */
uint64_t inverse_estimate(const struct graph *graph, const struct node *node, unsigned side,
                          uint64_t result);
