/* Distance functions: expressions of 32 bits that are zero exactly where an atom holds, and
 * otherwise say how far it is from holding. */
#pragma once

#include "jigsaw/stages/problem.h"

/* How the two sides of an equality of integers are compared. */
enum metric { METRIC_DIFFERENCE, METRIC_BITS, METRIC_COUNT };

label_t distance_of(struct graph *graph, struct atom atom, enum metric metric);
