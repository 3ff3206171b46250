/* The union of several runs' results. */
#pragma once

#include "model/results.h"

/* Adds a run's coverage. Each count becomes the greater of the two, since all runs share the suite
 * and one may be added twice. */
void join_coverage(struct results *all, const struct results *run);

/* Works out the tests, inputs, findings, obstacles and statistics of `all` from its parts. */
void join_parts(struct results *all);
