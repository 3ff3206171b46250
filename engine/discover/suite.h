/* Runs the project's tests once, as its coverage variants and with recording on. That gives the
 * tests' results, the coverage before, and every start of a test program. */
#pragma once

#include "engine/inputs.h"
#include "engine/workspace.h"
#include "model/results.h"

struct suite {
  invocations_t invocations; /* in the order of the tests */
  bool *covered;             /* for each site of the coverage variant */
  uint32_t covered_count;
  char *coverage_directory; /* gcov's data */
};

/* Runs `command`, or CTest if that is empty; of CTest's tests, only those in `only`, unless that is
 * empty. Adds the tests to `results`. Returns null, or why nothing can be explored. */
char *suite_run(struct workspace *workspace, const strings_t *command, const strings_t *only,
                struct suite *suite, struct results *results);

void suite_free(struct suite *suite);
