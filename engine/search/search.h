/* Explores the leading inputs within the budget, by solving and by mutation on one corpus. */
#pragma once

#include "engine/search/corpus.h"

typedef VEC(struct seed) seeds_t;

struct exploration {
  struct corpus corpus;
  suspects_t suspects;
};

/* Starts from each input's original and from `seeds`, whose inputs must be leaders. Adds the
 * statistics, samples, losses and resisting branches to `results`, and shows its progress. */
struct exploration search_run(const struct workspace *workspace, const inputs_t *inputs,
                              const seeds_t *seeds, struct results *results);

void exploration_free(struct exploration *exploration);
