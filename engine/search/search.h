/* Explores the leading inputs within the budget, by solving and by mutation on one corpus. */
#pragma once

#include "engine/discover/suite.h"
#include "engine/search/intake.h"

struct exploration {
  struct corpus corpus;
  suspects_t suspects;
};

/* Starts from each input's original and from `seeds`, whose inputs must be leaders. Adds the
 * statistics, samples, losses and resisting branches to `results`, and shows its progress. */
struct exploration search_run(const struct workspace *workspace, const struct suite *suite,
                              const inputs_t *inputs, const seeds_t *seeds,
                              struct results *results);

/* Runs under the sanitizers those of these candidates that the search had no time to, for up
 * to a second and a small share of --time. */
void search_check_rest(const struct workspace *workspace, struct exploration *exploration,
                       const seeds_t *candidates);

void exploration_free(struct exploration *exploration);
