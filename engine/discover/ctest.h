/* Runs the tests through CTest itself, so that their directories, environments, fixtures and other
 * properties hold. */
#pragma once

#include "engine/discover/ctest_list.h"
#include "model/results.h"

struct ctest_options {
  const strings_t *only; /* the names of the tests to run; if it is empty, all */
  const char *config;    /* or null */
  double test_timeout_s;
  double open_timeout_s; /* on a test that has no limit of its own */
  const char *scratch;
  char *const *environment; /* changes to ours, as for process_run */
  size_t jobs;              /* how many tests may run at once */
};

/* Fills in `tests`, each with its output, and `list`. Both must be empty. Returns null, or why no
 * test ran. */
char *ctest_run(const struct ctest_options *options, test_results_t *tests,
                struct ctest_list *list);
