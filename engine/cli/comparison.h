/* The steps of `symtest run --diff` that need the base revision: build it, and after the search say
 * what differs, and which findings it has too. */
#pragma once

#include "engine/cli/find_inputs.h"
#include "engine/search/request.h"

struct base_comparison {
  struct base base;
  struct comparer *comparer;        /* null unless some program differs */
  struct comparison_result *result; /* null unless the base has been built */
};

/* Does nothing without --diff, or with `without = differences`. */
void comparison_start(struct base_comparison *comparison, const struct run_context *context,
                      const struct found_inputs *found, struct results *results);

/* Adds the differences' cases to `kept`. */
void comparison_add_differences(const struct base_comparison *comparison,
                                struct search_result *search, cases_t *kept);

void comparison_date(const struct base_comparison *comparison, const struct triage_options *triage,
                     faults_t *faults);

/* After run_context_stop. */
void comparison_end(struct base_comparison *comparison);
