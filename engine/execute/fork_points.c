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

static void explain_miss(const struct test_process *process, enum mode mode, struct skip *skip) {
  const struct skip *failure = test_process_failure(process);
  skip_set(skip, failure->reason, failure->detail);
  skip_set(skip,
           mode == MODE_SANITIZER ? SKIP_NOT_REACHED_UNDER_SANITIZERS : SKIP_NOT_REACHED_AGAIN,
           NULL);
}

void fork_points_visit(const struct sandbox *sandbox, struct target_group group, enum mode mode,
                       void (*visit)(struct target *target, void *context), void *context,
                       struct skip *missed) {
  targets_t ready = {0};
  struct table awaited = {0}; /* for an input's key, an index plus 1 */
  size_t remaining = 0;
  for (size_t i = 0; i < group.count; i++) {
    struct target *target = group.targets[i];
    if (target->from_start || target->fork_points[mode] >= 0)
      VEC_PUSH(&ready, target);
    else
      *table_at(&awaited, target->input->key) = i + 1, remaining++;
  }
  struct launch launch = {group.targets[0]->input->invocation, .mode = mode,
                          .base = group.targets[0]->base};
  struct test_process *process = remaining ? test_process_start(sandbox, launch) : NULL;
  for (const struct announced_input *reached = NULL;
       remaining && (reached = test_process_next(process));) {
    uint64_t number = table_get(&awaited, reached->key);
    if (!number) continue;
    *table_at(&awaited, reached->key) = 0;
    remaining--;
    group.targets[number - 1]->fork_points[mode] = fork_point_create(process);
    visit(group.targets[number - 1], context);
  }
  for (size_t i = 0; remaining && missed && i < group.count; i++)
    if (table_get(&awaited, group.targets[i]->input->key) == i + 1)
      explain_miss(process, mode, &missed[i]);
  if (process) test_process_end(process);
  VEC_EACH (target, &ready)
    visit(*target, context);
  VEC_FREE(&ready);
  table_free(&awaited);
}

void fork_point_close(struct executor *executor, struct target *target, enum mode mode) {
  fork_servers_release(executor_servers(executor), target, mode);
  if (target->fork_points[mode] >= 0) close(target->fork_points[mode]);
  target->fork_points[mode] = -1;
}
