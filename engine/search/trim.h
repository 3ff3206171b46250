/* Trimming makes a find shorter, so that it is cheaper to run and to trace. */
#pragma once

#include "engine/search/task.h"

/* Whether the find is long enough for that to pay. */
bool trim_is_worthwhile(const struct task *task, const struct bytes *candidate);

/* Cuts pieces out of a candidate, or calls out of a sequence, while it still reaches the site. */
void trim(struct task *task, struct bytes *best, uint32_t site);
