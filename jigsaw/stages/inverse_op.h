/* One step of inversion: turns a goal on a node into goals on its operands, and pushes those on the
 * problem's stack. The step assumes that other operands keep their values. It may be wrong; only
 * evaluation says whether a candidate is a solution. */
#pragma once

#include "jigsaw/stages/problem.h"

/* The goal's value must equal the node's outside the mask, and differ from it within. A greedy step
 * changes as little as it can; any other makes its choices at random. */
void inverse_step(struct problem *problem, struct goal goal, bool greedy);
