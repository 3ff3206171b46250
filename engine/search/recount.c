#include "engine/search/recount.h"

#include "engine/execute/work.h"

static uint32_t count_directions(const struct sites *sites) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < sites_count(sites); i++)
    count += sites_at(sites, i)->role == ROLE_LIBRARY && sites_at(sites, i)->kind == SITE_DIRECTION;
  return count;
}

struct bytes recount_start(struct site_tables tables, const struct bytes *suite_covered) {
  const struct sites *sites = tables.of[VARIANT_COVERAGE];
  struct bytes covered = {0};
  if (count_directions(sites) == count_directions(tables.of[VARIANT_INSTRUMENTED])) return covered;
  bytes_resize(&covered, sites_count(sites));
  for (uint32_t i = 0; i < covered.size; i++)
    if ((i < suite_covered->size && suite_covered->data[i]) ||
        sites_at(sites, i)->role != ROLE_LIBRARY)
      covered.data[i] = UINT8_MAX;
  return covered;
}

static uint64_t work_of_result(const struct task *task, const struct run_result *result) {
  return result->outcome > OUTCOME_DROPPED && !result->cost
             ? WORK_PER_KILL
             : work_of_run(task->target->input, WORK_COVERAGE_FACTOR * result->cost);
}

uint32_t recount_one(struct task *task, const struct bytes *candidate) {
  uint64_t before = task_meter(task);
  struct run run = executor_run(
      task_executor(task), task->target, MODE_COVERAGE, candidate,
      (struct run_options){.flags = task->in_place ? BATCH_IN_PLACE : 0,
                           .tight = true,
                           .cost_limit = executor_unoptimised_cost_limit(task->target)});
  task->work +=
      (task->in_place ? WORK_PER_BATCH : WORK_PER_FORK) + work_of_result(task, &run.result);
  task_charge(task, BUDGET_RECOUNT, before);
  const struct bytes *covered = &task->feedback.covered;
  uint32_t gain = 0;
  for (uint32_t i = 0; outcome_is_normal(run.result.outcome) && i < run.hit_count; i++) {
    if (run.hits[i].site >= covered->size) continue;
    gain += !covered->data[run.hits[i].site];
    covered->data[run.hits[i].site] = UINT8_MAX;
  }
  return gain;
}

void recount_all(struct task *task, const struct candidates *candidates,
                 void (*keep)(struct task *task, const struct bytes *candidate, uint32_t gain)) {
  struct candidates *again = &task_buffers(task)->recounted;
  candidates_clear(again);
  for (uint32_t i = 0; i < candidates->count; i++) {
    struct bytes candidate = candidates_at(candidates, i);
    if (outcome_is_normal(candidates->results[i].outcome) && !candidates->results[i].novel)
      candidates_add(again, &candidate, SITE_UNKNOWN);
  }
  struct executor *executor = task_executor(task);
  uint64_t before = task_meter(task);
  executor_set_seen(executor, task->feedback.covered.data, task->feedback.covered.size);
  uint32_t forks = executor_run_all(executor, task->target, MODE_COVERAGE, again, task->in_place,
                                    (uint64_t)TASK_WORK / WORK_PER_BRANCH);
  task->work += WORK_PER_BATCH + forks * WORK_PER_FORK;
  for (uint32_t i = 0; i < again->count; i++)
    task->work += work_of_result(task, &again->results[i]);
  task_charge(task, BUDGET_RECOUNT, before);
  for (uint32_t i = 0; i < again->count; i++) {
    struct bytes candidate = candidates_at(again, i);
    bool is_new = again->results[i].novel && outcome_is_normal(again->results[i].outcome);
    uint32_t gain = is_new ? recount_one(task, &candidate) : 0;
    if (gain) keep(task, &candidate, gain);
  }
}
