/* Runs the project's tests once, in their coverage variant and with recording on. That gives the
 * tests' results, the coverage before any change, and every invocation of a test program. */
#pragma once

#include "engine/debuginfo/sites.h"
#include "model/invocation.h"
#include "model/results.h"
#include "support/table.h"

/* What else to learn from the run. Without SUITE_SWITCHES, `covered` lacks some mutants and
 * boundaries, and the tests' loops are faster. */
enum suite_extra { SUITE_NOTHING, SUITE_FINGERPRINTS, SUITE_SWITCHES };

struct suite_options {
  const strings_t *command; /* that runs the tests; if it is empty, CTest does */
  const strings_t *only;    /* the names of the CTest tests to run; if it is empty, all */
  const char *config;       /* of a multi-config build, or null */
  double test_timeout_s;
  double open_timeout_s; /* on a test that has no limit of its own */
  const char *scratch;
  size_t jobs;      /* CTest may run so many tests at once, unless that is 0 or 1 */
  const char *memo; /* then, the file of sharing.h */
  enum suite_extra extra;
};

struct suite {
  char *error;               /* why nothing can be explored, or null */
  char *warning;             /* or null */
  test_results_t tests;      /* by case, where a framework tells of its cases */
  invocations_t invocations; /* in the order of the tests */
  struct bytes covered;      /* for each site of the coverage variant, 1 if a test passed it */
  struct table callees;      /* the library functions that test code called, by their hashes */
  char *coverage_directory;  /* gcov's data */
};

/* Runs the tests in the working directory, and adds their modules to the coverage variant's sites.
 */
struct suite suite_run(const struct suite_options *options, struct sites *coverage_sites);

void suite_free(struct suite *suite);
