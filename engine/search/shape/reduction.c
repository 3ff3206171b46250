#include "engine/search/shape/reduction.h"

#include "engine/search/evaluate.h"
#include "engine/search/shape/growth.h"
#include "engine/search/shape/words.h"
#include "support/hash.h"
#include "support/process.h"

struct reduction {
  struct task *task;
  struct candidates *candidates;
  struct bytes input; /* the shortest so far */
  uint32_t site;
};

static void add_without(const struct reduction *reduction, size_t start, size_t size) {
  const struct bytes *input = &reduction->input;
  const struct task *task = reduction->task;
  struct bytes child = bytes_copy(input->data, start);
  bytes_append(&child, input->data + start + size, input->size - start - size);
  if (task->stats.runs + reduction->candidates->count < task->max_runs &&
      input_fit(task->target->input, &child) && child.size < input->size &&
      candidates_have_room(reduction->candidates, child.size))
    candidates_add(reduction->candidates, &child, reduction->site);
  bytes_free(&child);
}

/* Of every piece of a short input, or else of a sample in which short pieces are the likelier. */
static void add_deletions(const struct reduction *reduction) {
  struct rng *rng = &reduction->task->rng;
  size_t size = reduction->input.size;
  if (size * (size + 1) / 2 <= REDUCTION_DELETIONS) {
    for (size_t start = 0; start < size; start++)
      for (size_t piece = 1; start + piece <= size; piece++)
        add_without(reduction, start, piece);
    return;
  }
  for (size_t i = 0; i < REDUCTION_DELETIONS; i++) {
    size_t piece = 1 + rng_below(rng, size >> rng_below(rng, REDUCTION_PIECE_SCALES));
    add_without(reduction, rng_below(rng, size - piece + 1), piece);
  }
}

/* False if none of the deletions gets there. */
static bool shorten(struct reduction *reduction) {
  struct candidates *candidates = reduction->candidates;
  candidates_clear(candidates);
  add_deletions(reduction);
  evaluate_batch(reduction->task, candidates);
  struct bytes shortest = reduction->input;
  for (uint32_t i = 0; i < candidates->count; i++)
    if (candidates->results[i].arrived && outcome_is_normal(candidates->results[i].outcome) &&
        candidates->runs[i].size < shortest.size)
      shortest = candidates_at(candidates, i);
  if (shortest.size == reduction->input.size) return false;
  reduction->input.size = 0;
  bytes_append(&reduction->input, shortest.data, shortest.size);
  return true;
}

static bool is_first_time(struct task *task, const struct bytes *input, uint32_t site) {
  uint64_t place = sites_at(task->context->sites, site)->hash;
  return feedback_first_time(&task->feedback, bytes_hash(input, place));
}

static void keep(struct task *task, const struct bytes *input) {
  size_t count = task->finds.count;
  evaluate_and_keep(task, input);
  if (task->finds.count > count) task->finds.items[count].is_reduced = true;
}

void reduction_try(struct task *task, const struct entry *entry, uint32_t site) {
  const struct input *input = task->target->input;
  if (!input->format.shrinks || !budgets_allow(&task->budgets, BUDGET_REDUCTION) ||
      !is_first_time(task, &entry->bytes, site))
    return;
  uint64_t before = task_meter(task);
  struct reduction reduction = {task, &task_buffers(task)->candidates,
                                bytes_copy(entry->bytes.data, entry->bytes.size), site};
  task->basis = &reduction.input;
  for (int round = 0; round < REDUCTION_ROUNDS && clock_seconds() < task->deadline; round++)
    if (!shorten(&reduction)) break;
  is_first_time(task, &reduction.input, site);
  if (reduction.input.size < entry->bytes.size - entry->bytes.size / REDUCTION_LEAST_PART)
    keep(task, &reduction.input);
  words_try_swaps(task, &reduction.input);
  if (task->context->options->growth) growth_try_at(task, &reduction.input, site);
  task->basis = NULL;
  task_charge(task, BUDGET_REDUCTION, before);
  bytes_free(&reduction.input);
}
