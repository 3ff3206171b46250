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

/* Whether its test must run up to its input before it can be run. */
bool target_needs_fork_point(const struct target *target, enum mode mode);

/* A pass through the test, which may be left waiting, and taken up by another thread. */
struct fork_point_walk;

/* It ends `before`, unless that is null, and goes on where that one has left the same test. */
struct fork_point_walk *fork_point_walk_start(const struct sandbox *sandbox,
                                              struct target_group group, enum mode mode,
                                              struct fork_point_walk *before);
/* Returns the index of the next target whose fork point is started; or of one that the test does
 * not reach, and then gives `missed` the reason; or SIZE_MAX if the time is up. Do not call it once
 * it has given all. */
size_t fork_point_walk_next(struct fork_point_walk *walk, double until, struct skip *missed);
void fork_point_walk_end(struct fork_point_walk *walk);

/* Calls `visit` for each target of the group that the test reaches by the time `until`, with its
 * fork point started. */
void fork_points_visit(const struct sandbox *sandbox, struct target_group group, enum mode mode,
                       double until, void (*visit)(struct target *target, void *context),
                       void *context);

/* Also ends the executor's fork server for it. */
void fork_point_close(struct executor *executor, struct target *target, enum mode mode);
