/* The first steps of every subcommand that runs tests: run the suite, discover its inputs, cluster
 * them, and calibrate the targets. */
#pragma once

#include "engine/cli/new_calls.h"
#include "engine/execute/inventory.h"

struct found_inputs {
  char *error; /* the caller's to take */
  struct suite suite;
  struct added_programs added; /* their invocations follow the suite's own */
  struct inventory inventory;  /* empty if the suite could not be run */
};

/* All inputs, or this shard's, calibrated in every mode up to `last`. One that has a stored case
 * is explored by itself. */
struct found_inputs find_all_inputs(const struct run_context *context, enum mode last);

/* Only the inputs of these cases, each with a target of its own. Unless `all_tests`, only their
 * tests are run. Exported tests are not. */
struct found_inputs find_inputs_of_cases(const struct run_context *context, const cases_t *cases,
                                         bool all_tests);

/* Makes a target that is not in use ready for triage. False if it cannot be. */
bool calibrate_alone(const struct run_context *context, struct target *target);

void found_inputs_free(struct found_inputs *found);
