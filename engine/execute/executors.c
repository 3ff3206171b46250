#include "engine/execute/executors.h"

#include "engine/execute/children.h"

struct executors executors_start(const struct sandbox *sandbox, size_t count) {
  children_fix_addresses();
  struct executors executors = {sandbox, pool_create(count), count,
                                xcalloc(count, sizeof *executors.all)};
  for (size_t i = 0; i < count; i++)
    executors.all[i] = executor_create(sandbox);
  return executors;
}

void executors_stop(struct executors *executors) {
  if (!executors->pool) return;
  for (size_t i = 0; i < executors->count; i++)
    executor_destroy(executors->all[i]);
  free(executors->all);
  children_end_all();
  pool_destroy(executors->pool);
  *executors = (struct executors){0};
}
