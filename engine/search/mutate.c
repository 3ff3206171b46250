/* The task that changes entries at random. */
#include "engine/search/mutator.h"
#include "engine/search/prices.h"

enum { MAX_ATTEMPTS_FACTOR = 4, LEAK_SAMPLE_ONE_IN = 4 };

static void fill(struct task *task, const struct parent *parent, size_t count,
                 struct candidates *candidates) {
  const struct input *input = task->input;
  struct mutator mutator = {.rng = &task->rng,
                            .fields = &parent->fields,
                            .tokens = task->tokens,
                            .donors = task->donors,
                            .token_count = task->token_count,
                            .donor_count = task->donor_count,
                            .min_size = input_min_size(input),
                            .max_size = input_max_size(input),
                            .element_size = input->shape.element_size};
  struct bytes child = {0};
  candidates_clear(candidates);
  for (size_t i = 0; i < MAX_ATTEMPTS_FACTOR * count && candidates->count < count; i++) {
    mutator_make(&mutator, &parent->entry->bytes, &child);
    if (!input_fit(input, &child)) continue;
    if (!candidates_have_room(candidates, child.size)) break;
    candidates_add(candidates, &child, SITE_UNKNOWN);
  }
  task->work += count * PRICE_RUN / 8;
  bytes_free(&child);
}

/* An overflow by a few bytes neither crashes nor adds coverage, so a sample goes to the sanitizers:
 * of a few, the one that got furthest. */
static void check_sample(struct task *task, const struct candidates *candidates) {
  uint32_t best = rng_below(&task->rng, candidates->count);
  for (int i = 0; i < 3; i++) {
    uint32_t other = rng_below(&task->rng, candidates->count);
    if (candidates->results[other].cost > candidates->results[best].cost) best = other;
  }
  struct bytes candidate = candidates_at(candidates, best);
  const struct run_result *result = &candidates->results[best];
  if (outcome_is_normal(result->outcome) &&
      result->cost * PRICE_CHECKED_BRANCH < task->max_work / 4)
    task_check(task, CHORE_CHECK, &candidate, result->cost,
               rng_one_in(&task->rng, LEAK_SAMPLE_ONE_IN));
}

void task_mutate(struct task *task) {
  struct candidates *candidates = &task_tools(task)->candidates;
  uint64_t share = task->max_work / task->parent_count;
  candidates_clear(candidates);
  for (size_t turn = 0; task_has_room(task); turn++) {
    struct parent *parent = &task->parents[turn % task->parent_count];
    uint64_t price =
        (task->in_place ? 0 : PRICE_FORK) + price_of_run(task->input, parent->entry->cost);
    uint64_t count = 1 + share / price, room = task->max_runs - task->stats.runs,
             before = task->work;
    if (count > room) count = room;
    fill(task, parent, count < BATCH_MAX_RUNS ? count : BATCH_MAX_RUNS, candidates);
    task_run_candidates(task, candidates);
    parent->work += task->work - before;
  }
  if (candidates->count && rations_allow(&task->rations, CHORE_CHECK))
    check_sample(task, candidates);
}
