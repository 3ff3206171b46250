#include "engine/search/task.h"

#include "engine/execute/work.h"
#include "support/process.h"

#include <sys/param.h>

bool task_has_room(const struct task *task) {
  return task->stats.runs < task->max_runs && task->work < task->max_work &&
         clock_seconds() < task->deadline && !process_interrupted();
}

bool task_add_candidate(const struct task *task, struct bytes *child, uint32_t site) {
  struct candidates *candidates = &task_buffers(task)->candidates;
  bool adds = task->stats.runs + candidates->count < task->max_runs &&
              input_fit(task->target->input, child) &&
              candidates_have_room(candidates, child->size);
  if (adds) candidates_add(candidates, child, site);
  return adds;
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
    bytes_free(&partial->bytes);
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

void task_count_answer(struct task *task, const struct answer *answer) {
  uint64_t *const solved[STAGE_COUNT] = {&task->stats.solved.invert, &task->stats.solved.jigsaw,
                                         &task->stats.solved.z3};
  task->work += answer->work;
  task->stats.queries += answer->work > 0;
  if (answer->status >= ANSWER_SOLVED) ++*solved[answer->stage];
}

bool task_has_untaken_near(const struct task *task, uint32_t site, uint32_t before) {
  const struct sites *sites = task->context->sites;
  for (uint32_t i = site - MIN(site, before);
       i <= site + NEAR_SITES && i < task->feedback.site_count; i++) {
    const struct site_info *other = sites_at(sites, i);
    if (other && other->has_counter && other->file == sites_at(sites, site)->file &&
        !task->feedback.seen[i])
      return true;
  }
  return false;
}
