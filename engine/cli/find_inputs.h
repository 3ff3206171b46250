/* The first steps of every subcommand that runs tests: run the suite, discover its inputs, cluster
 * them, and calibrate the targets. */
#pragma once

#include "engine/cli/new_calls.h"
#include "engine/cli/phases.h"
#include "engine/discover/preparation.h"
#include "engine/search/sequences/test_sequences.h"

struct found_inputs {
  char *error; /* the caller's to take */
  struct suite suite;
  struct added_programs added;     /* their invocations follow the suite's own */
  struct inventory inventory;      /* empty if the suite could not be run */
  recorded_apis_t recorded;        /* only by find_inputs_to_explore */
  struct preparation *preparation; /* of what is left, until found_inputs_complete */
};

/* All inputs, or this shard's, calibrated in every mode up to `last`. One that has a stored case
 * is explored by itself. */
struct found_inputs find_all_inputs(const struct run_context *context, enum mode last);

/* The same in steps, for `symtest run`. The first runs the suite, and lists its whole runs. The
 * second may take probes from the last run, and leave work for the search; it uses the time that
 * `beside` takes. The third makes the inputs of stored cases ready, and skips what else is left. */
struct found_inputs find_tests(const struct run_context *context);
void find_inputs_to_explore(const struct run_context *context, const struct background *beside,
                            struct found_inputs *found);
void found_inputs_complete(struct found_inputs *found);

/* Only the inputs of these cases, each with a target of its own. Unless `all_tests`, only their
 * tests are run. Exported tests are not. */
struct found_inputs find_inputs_of_cases(const struct run_context *context, const cases_t *cases,
                                         bool all_tests);

/* Makes a target that is not in use ready for triage. False if it cannot be. */
bool calibrate_alone(const struct run_context *context, struct target *target);

void found_inputs_free(struct found_inputs *found);
