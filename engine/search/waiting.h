/* Programs that wait for a task, which takes several of one target at a time. */
#pragma once

#include "engine/execute/target.h"

/* All zero is empty. It owns no bytes. */
struct waiting {
  target_candidates_t programs;
  size_t first; /* earlier ones have been taken; so have those with no target */
};

void waiting_add(struct waiting *waiting, struct target *target, const struct bytes *bytes);

/* Takes the first, and up to `room` in all of its target. Returns how many. */
size_t waiting_take(struct waiting *waiting, struct target **target, const struct bytes **programs,
                    size_t room);
