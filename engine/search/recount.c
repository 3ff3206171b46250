#include "engine/search/recount.h"

#include "engine/search/prices.h"

static uint32_t count_directions(const struct sites *sites) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < sites_count(sites); i++)
    count += sites_at(sites, i)->role == ROLE_LIBRARY && sites_at(sites, i)->kind == SITE_DIRECTION;
  return count;
}

struct bytes recount_start(const struct workspace *workspace, const struct suite *suite) {
  const struct sites *sites = workspace->sites[VARIANT_COVERAGE];
  struct bytes covered = {0};
  if (settings_list_has(&workspace->settings->without, "recount") ||
      count_directions(sites) == count_directions(workspace->sites[VARIANT_INSTRUMENTED]))
    return covered;
  bytes_resize(&covered, sites_count(sites));
  for (uint32_t i = 0; i < covered.size; i++)
    if ((i < suite->covered_count && suite->covered[i]) || sites_at(sites, i)->role != ROLE_LIBRARY)
      covered.data[i] = UINT8_MAX;
  return covered;
}

static uint64_t price_of(const struct task *task, const struct run_result *result) {
  return result->outcome > OUTCOME_FAULT && !result->cost
             ? PRICE_KILL
             : price_of_run(task->input, PRICE_COUNTED_FACTOR * result->cost);
}

uint32_t recount_one(struct task *task, const struct bytes *candidate) {
  struct run run = executor_run(
      workspace_executor(task->workspace), task->input, MODE_COUNTED, candidate,
      (struct run_options){.flags = task->in_place ? BATCH_IN_PLACE : 0, .brisk = true});
  task_spend(task, CHORE_RECOUNT,
             (task->in_place ? PRICE_BATCH : PRICE_FORK) + price_of(task, &run.result));
  const struct bytes *covered = &task->knowledge.covered;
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
  struct candidates *again = &task_tools(task)->recounted;
  candidates_clear(again);
  for (uint32_t i = 0; i < candidates->count; i++) {
    struct bytes candidate = candidates_at(candidates, i);
    if (outcome_is_normal(candidates->results[i].outcome) && !candidates->results[i].novel)
      candidates_add(again, &candidate, SITE_UNKNOWN);
  }
  struct executor *executor = workspace_executor(task->workspace);
  executor_set_seen(executor, task->knowledge.covered.data, task->knowledge.covered.size);
  uint32_t forks = executor_run_all(executor, task->input, MODE_COUNTED, again, task->in_place,
                                    task->max_work / PRICE_BRANCH);
  task_spend(task, CHORE_RECOUNT, PRICE_BATCH + forks * PRICE_FORK);
  for (uint32_t i = 0; i < again->count; i++) {
    struct bytes candidate = candidates_at(again, i);
    task_spend(task, CHORE_RECOUNT, price_of(task, &again->results[i]));
    bool is_new = again->results[i].novel && outcome_is_normal(again->results[i].outcome);
    uint32_t gain = is_new ? recount_one(task, &candidate) : 0;
    if (gain) keep(task, &candidate, gain);
  }
}
