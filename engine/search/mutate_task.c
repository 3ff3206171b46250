#include "engine/search/mutate_task.h"

#include "engine/execute/work.h"
#include "engine/search/evaluate.h"
#include "engine/search/mutator.h"
#include "engine/search/sequences/mutate.h"
#include "engine/search/shape/reduction.h"
#include "engine/search/sweeps.h"

/* What a task on a driver's target works with. */
struct sequence_work {
  struct sequence_mutator mutator;
  sequence_t donors[TASK_MAX_DONORS];
};

static void start_sequences(struct task *task, struct sequence_work *work) {
  const struct api *api = task->target->input->invocation->api;
  const struct vocabulary *vocabulary = task->vocabulary;
  for (size_t i = 0; i < task->donor_count; i++)
    if (!sequence_decode(api, task->donors[i], &work->donors[i])) sequence_free(&work->donors[i]);
  work->mutator =
      (struct sequence_mutator){vocabulary,
                                vocabulary_weigh(vocabulary, task->context->sites,
                                                 task->feedback.seen, task->feedback.site_count),
                                &task->rng,
                                task->tokens,
                                work->donors,
                                task->token_count,
                                task->donor_count,
                                task->words};
}

static void end_sequences(struct sequence_work *work) {
  for (size_t i = 0; i < TASK_MAX_DONORS; i++)
    sequence_free(&work->donors[i]);
  free((void *)work->mutator.weights);
}

static void fill_with_sequences(struct task *task, const struct sequence_mutator *mutator,
                                const struct parent *parent, size_t count,
                                struct candidates *candidates) {
  sequence_t sequence = {0};
  if (!sequence_decode(mutator->vocabulary->api, &parent->entry->bytes, &sequence))
    sequence_free(&sequence);
  struct bytes child = {0};
  candidates_clear(candidates);
  for (size_t i = 0; i < count; i++) {
    sequence_mutate(mutator, &sequence, &child);
    if (child.size > SEQUENCE_MAX_BYTES) continue;
    if (!candidates_have_room(candidates, child.size)) break;
    candidates_add(candidates, &child, SITE_UNKNOWN);
  }
  task->work += count * WORK_PER_RUN;
  bytes_free(&child);
  sequence_free(&sequence);
}

static void fill(struct task *task, const struct parent *parent, size_t count,
                 struct candidates *candidates) {
  const struct input *input = task->target->input;
  struct mutator mutator = {.rng = &task->rng,
                            .fields = &parent->fields,
                            .shape = parent->shape,
                            .tokens = task->tokens,
                            .words = task->words,
                            .fragments = task->fragments,
                            .fragment_count = task->fragment_count,
                            .donors = task->donors,
                            .token_count = task->token_count,
                            .donor_count = task->donor_count,
                            .min_size = input_min_size(input),
                            .max_size = input_max_size(input),
                            .element_size = input->format.element_size,
                            .changed_at = parent->entry->changed_at,
                            .is_binary = input_is_binary(input)};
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
  bool is_sequence = task->target->input->kind->is_sequence;
  struct sequence_work sequences = {0};
  for (size_t i = 0; i < task->parent_count; i++)
    if (task->parents[i].is_to_reduce)
      reduction_try(task, task->parents[i].entry, task->parents[i].site);
  if (task->stats.runs && task->context->options->runs) return; /* its runs were meant for that */
  if (is_sequence) start_sequences(task, &sequences);
  candidates_clear(candidates);
  for (size_t turn = 0; task_has_room(task); turn++) {
    struct parent *parent = &task->parents[turn % task->parent_count];
    uint64_t work = (task->in_place ? 0 : WORK_PER_FORK) +
                    work_of_run(task->target->input, parent->entry->cost);
    uint64_t count = 1 + share / work, room = task->max_runs - task->stats.runs,
             before = task->work;
    if (count > room) count = room;
    if (count > BATCH_MAX_RUNS) count = BATCH_MAX_RUNS;
    if (is_sequence)
      fill_with_sequences(task, &sequences.mutator, parent, count, candidates);
    else
      fill(task, parent, count, candidates);
    task->basis = &parent->entry->bytes;
    evaluate_batch(task, candidates);
    parent->work += task->work - before;
  }
  if (is_sequence) sweeps_run(task, &sequences.mutator);
  end_sequences(&sequences);
  for (int samples = is_sequence ? SEQUENCE_SAMPLES : 1;
       samples && candidates->count && budgets_allow(&task->budgets, BUDGET_SANITIZE); samples--)
    check_sample(task, candidates);
}
