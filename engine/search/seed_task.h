/* Runs candidates that come from outside the search, and the pieces of a large input. */
#pragma once

#include "engine/search/task.h"

void seed_task_run(struct task *task);

/* Whether there is work to do on a target's unchanged input, which must then be its first seed. */
bool seed_task_wants_original(const struct target *target);
