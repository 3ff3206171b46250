#include "engine/search/shape/growth.h"

#include "engine/search/evaluate.h"
#include "support/hash.h"
#include "support/process.h"

#include <math.h>
#include <sys/param.h>

/* How a span is grown, and how much more work each size must take than the last. */
struct growing {
  size_t factor, max_bytes;
  double least_rise, most_rise;
  bool sanitizes; /* at the largest size, where a fixed buffer may overflow without a crash */
};

/* Work that stops rising has met a limit on the depth, or on the length. */
static const struct growing in_depth = {GROWTH_DEPTH_FACTOR, GROWTH_DEPTH_BYTES,
                                        GROWTH_DEPTH_FACTOR / 2.0, INFINITY, false};
static const struct growing in_length = {GROWTH_LENGTH_FACTOR, GROWTH_LENGTH_BYTES,
                                         GROWTH_LENGTH_FACTOR / 2.0, INFINITY, true};

static const struct growing to_limit = {GROWTH_LIMIT_FACTOR, GROWTH_LIMIT_BYTES,
                                        GROWTH_LIMIT_FACTOR / 2.0, GROWTH_LIMIT_FACTOR * 2.0, true};

static void repeat(const struct bytes *input, struct input_span span, size_t added,
                   struct bytes *grown) {
  grown->size = 0;
  bytes_append(grown, input->data, span.start);
  while (grown->size < span.start + added)
    bytes_append(grown, input->data + span.start, span.end - span.start);
  bytes_append(grown, input->data + span.start, input->size - span.start);
}

static bool has_new_direction(const struct task *task, const struct run *run) {
  for (uint32_t i = 0; i < run->hit_count; i++)
    if (run->hits[i].site < task->feedback.site_count &&
        !(task->feedback.seen[run->hits[i].site] & SEEN_NORMAL))
      return true;
  return false;
}

/* Returns its cost; or 0 if it has not ended normally, so that there is no growing on. Nor is there
 * for the text of a variadic function, which a programmer writes and nobody makes that long. */
static uint64_t run_grown(struct task *task, const struct bytes *grown, bool sanitizes) {
  uint64_t limit = executor_cost_limit(task->target, MODE_PLAIN);
  struct run run =
      executor_run(task_executor(task), task->target, MODE_PLAIN, grown,
                   (struct run_options){.cost_limit = limit + GROWTH_COST_PER_BYTE * grown->size});
  struct run_result result = run.result;
  task->stats.runs++;
  task->work += WORK_PER_FORK + task_work_of_result(task, &result, grown->size);
  bool is_new = outcome_is_normal(result.outcome) && has_new_direction(task, &run);
  if (run.calls.is_format)
    result.outcome = OUTCOME_DROPPED;
  else if (result.outcome == OUTCOME_FAULT)
    evaluate_sanitized(task, BUDGET_FAULT, grown, result.cost, false);
  else if (is_new)
    evaluate_and_keep(task, grown); /* which has it sanitized, now or from the backlog */
  else if (result.outcome == OUTCOME_TOO_SLOW && grown->size <= 2 * (size_t)GROWTH_LENGTH_BYTES)
    evaluate_slow(task, grown, result);
  else if (sanitizes && outcome_is_normal(result.outcome))
    evaluate_sanitized(task, BUDGET_SANITIZE, grown, result.cost, false);
  return outcome_is_normal(result.outcome) ? result.cost : 0;
}

static void grow(struct task *task, const struct bytes *input, uint64_t base,
                 struct input_span span, const struct growing *growing) {
  uint64_t last = 0;
  struct bytes grown = {0};
  for (size_t added = GROWTH_FIRST_BYTES;
       added <= growing->max_bytes && task->stats.runs < task->max_runs &&
       clock_seconds() < task->deadline;
       added *= growing->factor) {
    repeat(input, span, added, &grown);
    size_t size = grown.size;
    if (!input_fit(task->target->input, &grown) || grown.size != size) break;
    uint64_t cost = run_grown(task, &grown, growing->sanitizes && added == growing->max_bytes);
    uint64_t extra = cost - MIN(cost, base);
    if (!extra || (double)extra < (double)last * growing->least_rise ||
        (last && (double)extra > (double)last * growing->most_rise))
      break;
    last = extra;
  }
  bytes_free(&grown);
}

static void grow_each(struct task *task, const struct bytes *input, const input_spans_t *spans,
                      const struct growing *growing) {
  VEC_EACH (span, spans) {
    size_t size = span->end - span->start;
    uint64_t piece = hash_bytes(input->data + span->start, size, 0) % GROWTH_PIECES_OF_KIND;
    if (size <= GROWTH_MAX_PIECE && budgets_allow(&task->budgets, BUDGET_GROWTH) &&
        feedback_first_time(&task->feedback,
                            hash_number(piece, hash_number(span->kind, growing->factor)))) {
      uint64_t before = task_meter(task);
      grow(task, input, task->parents[0].entry->cost, *span, growing);
      task_charge(task, BUDGET_GROWTH, before);
    }
  }
}

void growth_try(struct task *task, const struct bytes *input, const struct repeatables *spans) {
  if (!task->target->input->format.grows) return;
  grow_each(task, input, &spans->nesting, &in_depth);
  grow_each(task, input, &spans->turns, &in_length);
}

/* The first candidate is the input as it is, and each other repeats one of `pieces`. */
static void add_repeats(struct task *task, const struct bytes *input, uint32_t site,
                        input_spans_t *pieces) {
  struct candidates *candidates = &task_buffers(task)->candidates;
  struct bytes grown = {0};
  candidates_clear(candidates);
  candidates_add(candidates, input, site);
  for (uint32_t size = 1; size <= GROWTH_LIMIT_PIECE; size++)
    for (uint32_t start = 0; start + size <= input->size; start++) {
      struct input_span piece = {start, start + size, 0};
      repeat(input, piece, GROWTH_LIMIT_TRIAL_BYTES, &grown);
      if (task_add_candidate(task, &grown, site)) VEC_PUSH(pieces, piece);
    }
  bytes_free(&grown);
}

void growth_try_at(struct task *task, const struct bytes *input, uint32_t site) {
  uint64_t place = sites_at(task->context->sites, site)->hash;
  if (!task->target->input->format.grows || input->size > REDUCED_MAX_BYTES ||
      task->stats.runs >= task->max_runs ||
      !feedback_first_time(&task->feedback, hash_number(GROWTH_LIMIT_BYTES, place)))
    return;
  struct candidates *candidates = &task_buffers(task)->candidates;
  input_spans_t pieces = {0};
  add_repeats(task, input, site, &pieces);
  evaluate_batch(task, candidates);
  uint32_t best = 0;
  for (uint32_t i = 1; i < candidates->count; i++)
    if (outcome_is_normal(candidates->results[i].outcome) &&
        candidates->results[i].arrived > candidates->results[best].arrived)
      best = i;
  if (best) grow(task, input, candidates->results[0].cost, pieces.items[best - 1], &to_limit);
  VEC_FREE(&pieces);
}
