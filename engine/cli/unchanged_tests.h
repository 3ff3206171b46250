/* The step of `symtest run` that reports what the tests already have under the sanitizers, whether
 * or not they have inputs. Its cases are kept apart from those that are explored. */
#pragma once

#include "engine/cli/find_inputs.h"
#include "engine/cli/phases.h"
#include "engine/triage/faults.h"

struct unchanged_tests {
  faults_t faults; /* confirmed already */
  cases_t earlier; /* the stored cases of whole runs */
  strings_t warnings;
};

/* A pass through the whole runs under the sanitizers. One that would leave threads idle goes on
 * beside the phases that follow. */
struct unchanged_pass;

struct unchanged_pass *unchanged_pass_start(const struct run_context *context,
                                            const struct inventory *inventory);

const struct background *unchanged_pass_background(const struct unchanged_pass *pass);

/* Ends the pass, with the whole runs that the inventory has gained meanwhile. It takes the cases of
 * whole runs out of the context's. */
struct unchanged_tests unchanged_pass_finish(struct unchanged_pass *pass,
                                             struct run_context *context,
                                             const struct inventory *inventory);

/* Tells of the inputs with which leaks cannot be looked for. All must have been calibrated. */
void warn_of_unchanged_leaks(const struct inventory *inventory, strings_t *warnings);

/* Moves the faults that exploring has not shown to `faults`, and their cases, with the earlier
 * ones, to `kept`. */
void unchanged_tests_keep(struct unchanged_tests *tests, faults_t *faults, cases_t *kept);

void unchanged_tests_free(struct unchanged_tests *tests);
