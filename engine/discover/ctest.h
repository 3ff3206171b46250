/* Runs the tests through CTest itself, so that their directories, environments, fixtures and other
 * properties hold, and tells afterwards which test a process belonged to. */
#pragma once

#include "engine/inputs.h"
#include "engine/workspace.h"
#include "model/results.h"

struct ctest;

/* Adds the tests to `results`, which must have none yet. Returns null, or why there are none. */
char *ctest_run(const struct workspace *workspace, const strings_t *only, char *const *environment,
                struct results *results, struct ctest **ctest);

/* The index in the results of the test whose command was `ancestor`, or SIZE_MAX. */
size_t ctest_find(const struct ctest *ctest, const strings_t *ancestor,
                  const struct invocation *invocation);

void ctest_free(struct ctest *ctest);
