/* The step of `symtest run` that reports what the tests already have under the sanitizers, whether
 * or not they have inputs. Its cases are kept apart from those that are explored. */
#pragma once

#include "engine/cli/find_inputs.h"
#include "engine/triage/faults.h"

struct unchanged_tests {
  faults_t faults;    /* confirmed already */
  cases_t earlier;    /* the stored cases of whole runs */
  strings_t warnings; /* also of the inputs with which leaks cannot be looked for */
};

/* Runs each invocation once more. It takes the cases of whole runs out of the context's. */
struct unchanged_tests unchanged_tests_check(struct run_context *context,
                                             const struct found_inputs *found);

/* Moves the faults that exploring has not shown to `faults`, and their cases, with the earlier
 * ones, to `kept`. */
void unchanged_tests_keep(struct unchanged_tests *tests, faults_t *faults, cases_t *kept);

void unchanged_tests_free(struct unchanged_tests *tests);
