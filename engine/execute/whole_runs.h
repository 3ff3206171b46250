/* A whole run is a target with no input: it runs one invocation unchanged, from its start to its
 * end. The faults that a test already has belong to it, and so get a case, which is empty, and a
 * replay command like any others. Only failures are tried in it. */
#pragma once

#include "engine/execute/inventory.h"

extern const struct input_kind whole_run_kind;

static inline bool target_is_whole_run(const struct target *target) {
  return target->input->kind == &whole_run_kind;
}

/* Adds an item with a target for each invocation from the `first` on that can be run again. */
void whole_runs_add(struct inventory *inventory, const invocations_t *invocations, size_t first);
