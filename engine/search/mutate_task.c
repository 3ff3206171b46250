#include "engine/search/mutate_task.h"

#include "engine/execute/work.h"
#include "engine/search/evaluate.h"
#include "engine/search/mutator.h"

static void fill(struct task *task, const struct parent *parent, size_t count,
                 struct candidates *candidates) {
  const struct input *input = task->target->input;
  struct mutator mutator = {.rng = &task->rng,
                            .fields = &parent->fields,
                            .tokens = task->tokens,
                            .donors = task->donors,
                            .token_count = task->token_count,
                            .donor_count = task->donor_count,
                            .min_size = input_min_size(input),
                            .max_size = input_max_size(input),
                            .element_size = input->format.element_size};
  struct bytes child = {0};
  candidates_clear(candidates);
  for (size_t i = 0; i < MUTATION_ATTEMPTS_FACTOR * count && candidates->count < count; i++) {
    mutator_make(&mutator, &parent->entry->bytes, &child);
    if (!input_fit(input, &child)) continue;
    if (!candidates_have_room(candidates, child.size)) break;
    candidates_add(candidates, &child, SITE_UNKNOWN);
  }
  task->work += count * WORK_PER_RUN / 8;
  bytes_free(&child);
}

/* An overflow by a few bytes neither crashes nor adds coverage, so a sample goes to the sanitizers:
 * of a few, the one that got furthest. */
static void check_sample(struct task *task, const struct candidates *candidates) {
  uint32_t best = rng_below(&task->rng, candidates->count);
  for (int i = 0; i < SANITIZE_SAMPLE_RIVALS; i++) {
    uint32_t other = rng_below(&task->rng, candidates->count);
    if (candidates->results[other].cost > candidates->results[best].cost) best = other;
  }
  struct bytes candidate = candidates_at(candidates, best);
  const struct run_result *result = &candidates->results[best];
  if (outcome_is_normal(result->outcome) &&
      result->cost * WORK_PER_SANITIZED_BRANCH < task->max_work / 4)
    evaluate_sanitized(task, BUDGET_SANITIZE, &candidate, result->cost,
                       rng_one_in(&task->rng, LEAK_SAMPLE_ONE_IN));
}

void mutate_task_run(struct task *task) {
  struct candidates *candidates = &task_buffers(task)->candidates;
  uint64_t share = task->max_work / task->parent_count;
  candidates_clear(candidates);
  for (size_t turn = 0; task_has_room(task); turn++) {
    struct parent *parent = &task->parents[turn % task->parent_count];
    uint64_t work = (task->in_place ? 0 : WORK_PER_FORK) +
                    work_of_run(task->target->input, parent->entry->cost);
    uint64_t count = 1 + share / work, room = task->max_runs - task->stats.runs,
             before = task->work;
    if (count > room) count = room;
    fill(task, parent, count < BATCH_MAX_RUNS ? count : BATCH_MAX_RUNS, candidates);
    evaluate_batch(task, candidates);
    parent->work += task->work - before;
  }
  if (candidates->count && budgets_allow(&task->budgets, BUDGET_SANITIZE))
    check_sample(task, candidates);
}
