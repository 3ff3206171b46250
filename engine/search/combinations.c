#include "engine/search/combinations.h"

#include "engine/search/evaluate.h"

enum { MAX_COMBINED = 32 };

struct combiner {
  const struct traced_candidate *traced;
  const struct answer *answers[MAX_COMBINED]; /* no two change the same byte */
  size_t count;
};

static void add_if_independent(struct combiner *combiner, const struct answer *answer,
                               struct table *changed) {
  if (combiner->count == MAX_COMBINED || answer->length != combiner->traced->length) return;
  for (uint32_t i = 0; i < answer->patch_count; i++)
    if (answer->patches[i].offset >= answer->length ||
        table_get(changed, answer->patches[i].offset + 1))
      return;
  for (uint32_t i = 0; i < answer->patch_count; i++)
    table_add(changed, answer->patches[i].offset + 1);
  combiner->answers[combiner->count++] = answer;
}

/* `set` has a bit for each answer. */
static bool combine(const struct combiner *combiner, uint64_t set, struct bytes *candidate) {
  candidate->size = 0;
  bytes_append(candidate, combiner->traced->bytes.data, combiner->traced->length);
  for (size_t i = 0; i < combiner->count; i++)
    for (uint32_t j = 0; set >> i & 1 && j < combiner->answers[i]->patch_count; j++)
      candidate->data[combiner->answers[i]->patches[j].offset] =
          combiner->answers[i]->patches[j].byte;
  return input_fit(combiner->traced->input, candidate);
}

/* The largest comes first. */
static uint64_t nth_set(const struct combiner *combiner, size_t index, struct rng *rng) {
  uint64_t all = width_mask(combiner->count);
  if (all < COMBINATION_RUNS) return index < all ? all - index : 0;
  return index < combiner->count ? all >> index : all & rng_next(rng);
}

void combinations_try(struct task *task, const struct traced_candidate *traced,
                      const answer_list_t *answers) {
  if (!budgets_allow(&task->budgets, BUDGET_COMBINATIONS)) return;
  struct combiner combiner = {.traced = traced};
  struct table changed = {0};
  VEC_EACH (answer, answers)
    add_if_independent(&combiner, *answer, &changed);
  table_free(&changed);
  struct candidates *candidates = &task_buffers(task)->candidates;
  struct bytes candidate = {0};
  candidates_clear(candidates);
  for (size_t i = 0; i < COMBINATION_RUNS && task->stats.runs + candidates->count < task->max_runs;
       i++) {
    uint64_t set = nth_set(&combiner, i, &task->rng);
    if (set & (set - 1) && combine(&combiner, set, &candidate) &&
        candidates_have_room(candidates, candidate.size))
      candidates_add(candidates, &candidate, SITE_UNKNOWN);
  }
  bytes_free(&candidate);
  uint64_t before = task_meter(task);
  if (candidates->count) evaluate_batch(task, candidates);
  task_charge(task, BUDGET_COMBINATIONS, before);
}
