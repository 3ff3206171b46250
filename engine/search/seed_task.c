#include "engine/search/seed_task.h"

#include "engine/execute/work.h"
#include "engine/search/evaluate.h"
#include "support/process.h"

#include <string.h>

static bool splits(const struct input *input) {
  return input->original.size > SPLIT_ABOVE_BYTES && input_min_size(input) == 0;
}

bool seed_task_wants_original(const struct target *target) {
  return target->baselines[MODE_SANITIZER].has_report || splits(target->input);
}

/* The start of the first line at or after `at`, if that is near. */
static size_t next_line(const struct bytes *text, size_t at, size_t reach) {
  if (at == 0 || at >= text->size) return at ? text->size : 0;
  const uint8_t *end =
      memchr(text->data + at, '\n', text->size - at < reach ? text->size - at : reach);
  return end ? (size_t)(end + 1 - text->data) : at;
}

/* A large input is often many small cases in a row. Overlapping pieces that together reach what it
 * reaches are far cheaper to trace and to run, so each that adds to the ones before is kept. */
static void split(struct task *task, struct candidates *pieces) {
  const struct bytes *whole = &task->target->input->original;
  size_t stride = whole->size / SPLIT_MAX_PIECES > SPLIT_MIN_STRIDE
                      ? whole->size / SPLIT_MAX_PIECES + 1
                      : SPLIT_MIN_STRIDE;
  struct bytes piece = {0};
  candidates_clear(pieces);
  for (size_t at = 0; at < whole->size && task->stats.runs + pieces->count < task->max_runs;
       at += stride) {
    size_t start = next_line(whole, at, stride),
           end = next_line(whole, at + SPLIT_PIECE_STRIDES * stride, stride);
    piece.size = 0;
    bytes_append(&piece, whole->data + start, end - start);
    if (input_fit(task->target->input, &piece) && candidates_have_room(pieces, piece.size))
      candidates_add(pieces, &piece, SITE_UNKNOWN);
  }
  bytes_free(&piece);
  struct executor *executor = task_executor(task);
  uint8_t *nothing = xcalloc(task->feedback.site_count, 1);
  executor_set_seen(executor, nothing, task->feedback.site_count);
  free(nothing);
  executor_run_all(executor, task->target, MODE_PLAIN, pieces, task->in_place,
                   task->max_work / WORK_PER_BRANCH);
  task->stats.runs += pieces->count;
  for (uint32_t i = 0; i < pieces->count && clock_seconds() < task->deadline; i++) {
    piece = candidates_at(pieces, i);
    if (pieces->results[i].novel) evaluate_and_keep(task, &piece);
  }
}

void seed_task_run(struct task *task) {
  struct candidates *candidates = &task_buffers(task)->candidates;
  const struct input *input = task->target->input;
  size_t next = 0;
  if (task->seeds[0] == &input->original) {
    if (task->target->baselines[MODE_SANITIZER].has_report)
      evaluate_sanitized(task, BUDGET_SANITIZE, &input->original, 0, false);
    if (splits(input)) split(task, candidates);
    next++;
  }
  for (; next < task->seed_count && task_has_room(task); next += candidates->count) {
    candidates_clear(candidates);
    for (const struct bytes *const *seed = task->seeds + next;
         seed < task->seeds + task->seed_count &&
         task->stats.runs + candidates->count < task->max_runs &&
         candidates_have_room(candidates, (*seed)->size);
         seed++)
      candidates_add(candidates, *seed, SITE_UNKNOWN);
    evaluate_batch(task, candidates);
  }
}
