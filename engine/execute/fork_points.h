/* Starts and ends the fork points of targets. One test process passes all the inputs of its
 * invocation in turn, so their fork points cost one run of the test between them. */
#pragma once

#include "engine/execute/executors.h"

/* Some targets that belong to one invocation. */
struct target_group {
  struct target *const *targets;
  size_t count;
};

/* The group that starts at index `first`; it is empty at the end of the list. */
struct target_group target_group_at(const targets_t *targets, size_t first);

/* Calls `visit` for each target of the group, with its fork point started. If `missed` is not null,
 * it has a skip for each target, which gets a reason if the test does not reach that input. */
void fork_points_visit(const struct sandbox *sandbox, struct target_group group, enum mode mode,
                       void (*visit)(struct target *target, void *context), void *context,
                       struct skip *missed);

/* Also ends the executor's fork server for it. */
void fork_point_close(struct executor *executor, struct target *target, enum mode mode);
