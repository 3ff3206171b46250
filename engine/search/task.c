#include "engine/search/task.h"

#include "engine/execute/work.h"
#include "support/process.h"

bool task_has_room(const struct task *task) {
  return task->stats.runs < task->max_runs && task->work < task->max_work &&
         clock_seconds() < task->deadline && !process_interrupted();
}

uint64_t task_meter(const struct task *task) {
  return task->context->options->runs ? task->work : (uint64_t)(clock_seconds() * 1e9);
}

void task_charge(struct task *task, enum budget budget, uint64_t reading) {
  task->budgets.left[budget] -= (int64_t)(task_meter(task) - reading);
}

void task_free_results(struct task *task) {
  VEC_EACH (find, &task->finds) {
    bytes_free(&find->bytes);
    VEC_FREE(&find->hits);
  }
  VEC_EACH (partial, &task->partials)
    bytes_free(partial);
  VEC_EACH (slow, &task->slow_candidates)
    bytes_free(&slow->bytes);
  VEC_FREE(&task->finds);
  VEC_FREE(&task->partials);
  VEC_FREE(&task->slow_candidates);
  VEC_FREE(&task->new_tokens);
  VEC_FREE(&task->hard_sites);
  VEC_FREE(&task->losses);
  VEC_FREE(&task->fields);
  shape_free(&task->shape);
}

uint64_t task_work_of_result(const struct task *task, const struct run_result *result,
                             size_t size) {
  if (result->outcome == OUTCOME_TOO_SLOW && result->cost)
    return result->cost * WORK_PER_SLOW_BRANCH;
  if (result->outcome > OUTCOME_DROPPED) return WORK_PER_KILL;
  return work_of_run(task->target->input, result->cost) + size / 4;
}
