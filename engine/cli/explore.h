/* The middle steps of `symtest run`: search, replay the stored findings, minimise the corpus,
 * cross-check, confirm the faults, and decide which cases to keep. */
#pragma once

#include "engine/cli/comparison.h"
#include "engine/cli/find_inputs.h"
#include "engine/cli/phases.h"
#include "engine/search/search.h"

struct exploration {
  struct search_result search; /* its faults have moved to `faults` */
  faults_t faults;
  cases_t kept;
  strings_t warnings; /* of cases that were not run */
};

/* It takes some of the context's stored cases, and completes the inputs. `changes` are those of
 * --diff. It starts `counting` once gcov's data is whole, and the caller waits for that. */
struct exploration explore(struct run_context *context, struct found_inputs *found,
                           const struct changes *changes, const struct base_comparison *comparison,
                           struct background *counting);
