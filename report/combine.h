/* The rules by which `symtest merge` combines the results of several runs. */
#pragma once

#include "model/results.h"

/* Adds a run's coverage. Each count becomes the greater of the two, since all runs share the suite
 * and one may be added twice. */
void combine_coverage(struct results *all, const struct results *run);

/* Works out the tests, inputs, findings, blockers and statistics of `all` from its parts. */
void combine_parts(struct results *all);
