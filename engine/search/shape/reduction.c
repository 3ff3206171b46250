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
  struct input_span pieces[REDUCTION_DELETIONS]; /* that the candidates lack */
};

/* False if there is no room for it, or it is no shorter once it has been made to fit. */
static bool add_candidate(const struct reduction *reduction, struct bytes *child) {
  bool adds = input_fit(reduction->task->target->input, child) &&
              child->size < reduction->input.size &&
              task_add_candidate(reduction->task, child, reduction->site);
  bytes_free(child);
  return adds;
}

static void add_without(struct reduction *reduction, size_t start, size_t size) {
  const struct bytes *input = &reduction->input;
  struct bytes child = bytes_copy(input->data, start);
  bytes_append(&child, input->data + start + size, input->size - start - size);
  if (add_candidate(reduction, &child))
    reduction->pieces[reduction->candidates->count - 1] =
        (struct input_span){start, start + size, 0};
}

/* Of every piece of a short input, or else of a sample in which short pieces are the likelier. */
static void add_deletions(struct reduction *reduction) {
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

static bool arrives(const struct run_result *result) {
  return result->arrived && outcome_is_normal(result->outcome);
}

static int by_size(const void *a, const void *b) {
  const struct input_span *x = a, *y = b;
  int64_t larger = (int64_t)(y->end - y->start) - (x->end - x->start);
  return larger ? (int)larger : (int)x->start - (int)y->start;
}

/* Pieces that can each go can mostly go together. Each candidate lacks one more than the last. */
static void add_unions(struct reduction *reduction, size_t count) {
  const struct bytes *input = &reduction->input;
  bool *goes = xcalloc(input->size, sizeof *goes);
  qsort(reduction->pieces, count, sizeof *reduction->pieces, by_size);
  for (size_t i = 0; i < count && reduction->candidates->count < REDUCTION_UNIONS; i++) {
    struct input_span piece = reduction->pieces[i];
    if (memchr(goes + piece.start, true, piece.end - piece.start)) continue;
    memset(goes + piece.start, true, piece.end - piece.start);
    struct bytes child = bytes_copy(input->data, input->size);
    child.size = 0;
    for (size_t at = 0; at < input->size; at++)
      if (!goes[at]) child.data[child.size++] = input->data[at];
    add_candidate(reduction, &child);
  }
  free(goes);
}

/* False if none of the deletions gets there. */
static bool shorten(struct reduction *reduction) {
  struct candidates *candidates = reduction->candidates;
  candidates_clear(candidates);
  add_deletions(reduction);
  evaluate_batch(reduction->task, candidates);
  size_t count = 0;
  for (uint32_t i = 0; i < candidates->count; i++)
    if (arrives(&candidates->results[i])) reduction->pieces[count++] = reduction->pieces[i];
  candidates_clear(candidates);
  add_unions(reduction, count);
  evaluate_batch(reduction->task, candidates);
  for (uint32_t i = candidates->count; i-- > 0;) {
    if (!arrives(&candidates->results[i])) continue;
    struct bytes shortest = candidates_at(candidates, i);
    reduction->input.size = 0;
    bytes_append(&reduction->input, shortest.data, shortest.size);
    return true;
  }
  return false;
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

bool reduction_claim(struct task *task, const struct entry *entry, uint32_t site) {
  return task->target->input->format.shrinks && budgets_allow(&task->budgets, BUDGET_REDUCTION) &&
         is_first_time(task, &entry->bytes, site);
}

void reduction_try(struct task *task, const struct entry *entry, uint32_t site) {
  uint64_t before = task_meter(task), runs = task->stats.runs;
  struct reduction reduction = {task, &task_buffers(task)->candidates,
                                bytes_copy(entry->bytes.data, entry->bytes.size), .site = site};
  task->basis = &reduction.input;
  for (int round = 0; round < REDUCTION_ROUNDS && clock_seconds() < task->deadline; round++)
    if (!shorten(&reduction)) break;
  is_first_time(task, &reduction.input, site);
  if (reduction.input.size < entry->bytes.size - entry->bytes.size / REDUCTION_LEAST_PART)
    keep(task, &reduction.input);
  words_try_swaps(task, &reduction.input);
  if (task->context->options->growth) growth_try_at(task, &reduction.input, site);
  task->basis = NULL;
  if (task->context->options->runs) task->work += (task->stats.runs - runs) * WORK_PER_BUDGETED_RUN;
  task_charge(task, BUDGET_REDUCTION, before);
  bytes_free(&reduction.input);
}
