#include "engine/execute/fork_points.h"

#include "support/table.h"

#include <unistd.h>

struct target_group target_group_at(const targets_t *targets, size_t first) {
  size_t end = first;
  while (end < targets->count &&
         targets->items[end]->input->invocation == targets->items[first]->input->invocation)
    end++;
  return (struct target_group){end > first ? targets->items + first : NULL, end - first};
}

struct fork_point_walk {
  struct target_group group;
  enum mode mode;
  struct test_process *process; /* null once it has nothing more to give */
  struct table awaited;         /* for an input's key, an index plus 1 */
  size_t remaining;             /* of those */
  struct skip miss;             /* why they were not reached */
  bool *is_given;               /* for each target */
  size_t first_not_given;
};

bool target_needs_fork_point(const struct target *target, enum mode mode) {
  return !target->from_start && target->fork_points[mode] < 0;
}

struct fork_point_walk *fork_point_walk_start(const struct sandbox *sandbox,
                                              struct target_group group, enum mode mode,
                                              struct fork_point_walk *before) {
  struct fork_point_walk *walk = xcalloc(1, sizeof *walk);
  *walk = (struct fork_point_walk){group, mode, .is_given = xcalloc(group.count, sizeof(bool))};
  for (size_t i = 0; i < group.count; i++)
    if (target_needs_fork_point(group.targets[i], mode))
      *table_at(&walk->awaited, group.targets[i]->input->key) = i + 1;
  walk->remaining = walk->awaited.count;
  struct launch launch = {group.targets[0]->input->invocation, .mode = mode,
                          .base = group.targets[0]->base};
  if (before) {
    walk->process = before->process;
    before->process = NULL;
    fork_point_walk_end(before);
  }
  if (walk->remaining && !walk->process) walk->process = test_process_start(sandbox, launch);
  return walk;
}

static void end_process(struct fork_point_walk *walk) {
  const struct skip *failure = test_process_failure(walk->process);
  skip_set(&walk->miss, failure->reason, failure->detail);
  skip_set(&walk->miss,
           walk->mode == MODE_SANITIZER ? SKIP_NOT_REACHED_UNDER_SANITIZERS
                                        : SKIP_NOT_REACHED_AGAIN,
           NULL);
  test_process_end(walk->process);
  walk->process = NULL;
}

size_t fork_point_walk_next(struct fork_point_walk *walk, double until, struct skip *missed) {
  while (walk->process && walk->remaining) {
    if (!test_process_stops_by(walk->process, until)) return SIZE_MAX;
    const struct announced_input *reached = test_process_next(walk->process);
    if (!reached) break;
    uint64_t number = table_get(&walk->awaited, reached->key);
    if (!number || walk->is_given[number - 1]) continue;
    walk->is_given[number - 1] = true;
    walk->remaining--;
    walk->group.targets[number - 1]->fork_points[walk->mode] = fork_point_create(walk->process);
    return number - 1;
  }
  if (walk->process) end_process(walk);
  while (walk->is_given[walk->first_not_given])
    walk->first_not_given++;
  size_t index = walk->first_not_given++;
  if (target_needs_fork_point(walk->group.targets[index], walk->mode))
    skip_set(missed, walk->miss.reason, walk->miss.detail);
  return index;
}

void fork_point_walk_end(struct fork_point_walk *walk) {
  if (walk->process) test_process_end(walk->process);
  skip_free(&walk->miss);
  table_free(&walk->awaited);
  free(walk->is_given);
  free(walk);
}

void fork_points_visit(const struct sandbox *sandbox, struct target_group group, enum mode mode,
                       double until, void (*visit)(struct target *target, void *context),
                       void *context) {
  struct fork_point_walk *walk = fork_point_walk_start(sandbox, group, mode, NULL);
  for (size_t i = 0; i < group.count; i++) {
    struct skip missed = {0};
    size_t index = fork_point_walk_next(walk, until, &missed);
    if (index == SIZE_MAX) break;
    if (!missed.reason) visit(group.targets[index], context);
    skip_free(&missed);
  }
  fork_point_walk_end(walk);
}

void fork_point_close(struct executor *executor, struct target *target, enum mode mode) {
  fork_servers_release(executor_servers(executor), target, mode);
  if (target->fork_points[mode] >= 0) close(target->fork_points[mode]);
  target->fork_points[mode] = -1;
}
