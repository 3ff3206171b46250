/* One step of inversion: from a goal on a node to goals on its operands, which are pushed on the
 * problem's stack. The step assumes that other operands keep their values. It may miss; only
 * evaluation says whether a candidate is a solution. */
#pragma once

#include "jigsaw/problem.h"

/* The goal's value is the node's own outside the mask, and differs from it within. A careful step
 * changes as little as it can; otherwise it makes its choices at random. */
void inverse_step(struct problem *problem, struct goal goal, bool careful);

/* The same for a sum of multiples of terms. Returns false, and pushes nothing, if it sees no way.
 */
bool inverse_of_sum(struct problem *problem, struct goal goal, bool careful);

/* Likewise for an unsigned remainder of a multiple, or of a value that has other remainders to
 * keep; and for a product, by changing both its factors. */
bool inverse_of_remainder(struct problem *problem, struct goal goal, bool careful);
bool inverse_by_factoring(struct problem *problem, struct goal goal);

/* A value for operand `side` of a multiplication, division or float operation that brings the
 * result to `result`, or close to it. */
uint64_t inverse_guess(const struct graph *graph, const struct node *node, unsigned side,
                       uint64_t result);

/* Keeps the stack in order of label, and joins goals on one node, so that a node is inverted once,
 * after all its users, with everything that they want of it. */
void goal_push(struct problem *problem, label_t label, uint64_t value, uint64_t mask, int lean);
