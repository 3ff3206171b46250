/* Some faults need an input far larger than the search's candidates. So a span is repeated more and
 * more often: for as long as the work rises with it, and so the depth or the length has no limit.
 */
#pragma once

#include "engine/search/shape/learn.h"
#include "engine/search/task.h"

/* Tries the first few spans of each kind that the search has come upon. */
void growth_try(struct task *task, const struct bytes *input, const struct repeatables *spans);

/* A direction that is never taken may be the limit on a count or a size. Finds the piece of a short
 * input whose repeats pass the site beside it most often, and grows that. */
void growth_try_at(struct task *task, const struct bytes *input, uint32_t site);
