/* Branches may each set a flag or add to a count, which a later one tests:
 *
 *   if (a) n++;  if (b) n++;  if (c) n++;  if (n == 3) ...
 *
 * The last has no expression, so the solver never hears of it. But the answers that each turn one
 * of the others, and let the run go on as far as before, can be applied together. */
#pragma once

#include "engine/search/answers.h"
#include "engine/search/task.h"

typedef VEC(const struct answer *) answer_list_t;

/* Runs all sets of them if they are few, and otherwise one set of each size, and then any. */
void combinations_try(struct task *task, const struct traced_candidate *traced,
                      const answer_list_t *answers);
