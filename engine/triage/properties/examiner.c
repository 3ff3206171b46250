#include "engine/triage/properties/examiner.h"

#include "support/tuning.h"

#include <string.h>
#include <sys/param.h>

/* A test process wrote it. */
static void copy_log(struct property_log *log, const struct property_log *shared) {
  *log = *shared;
  if (log->state > PROPERTY_THREW || log->kind >= RELATION_COUNT) log->state = PROPERTY_NOT_REACHED;
  log->file[sizeof log->file - 1] = 0;
  log->function[sizeof log->function - 1] = 0;
  log->callee[sizeof log->callee - 1] = 0;
  for (int i = 0; i < 2; i++)
    log->sides[i].size = MIN(log->sides[i].size, SIDE_SHOWN_BYTES);
}

enum property_state examiner_run(struct examiner *examiner, const struct bytes *candidate) {
  const struct target *target = examiner->target;
  struct bytes fitted = bytes_copy(candidate->data, candidate->size);
  examiner->last.state = PROPERTY_NOT_REACHED;
  examiner->was_rejected = false;
  if (examiner->slow_runs < BREACH_SLOW_RUNS && input_fit(target->input, &fitted)) {
    struct run run = executor_run(
        executors_current(examiner->options->executors), target, MODE_SANITIZER, &fitted,
        (struct run_options){.tight = true,
                             .examined = {true, examiner->breach.id, examiner->breach.decided}});
    examiner->slow_runs += run.result.outcome > OUTCOME_DROPPED;
    examiner->was_rejected = run.calls.went_wrong && run.calls.went_wrong <= target->rules.reader;
    if (!*run.sanitizer_output || target->baselines[MODE_SANITIZER].has_report)
      copy_log(&examiner->last, run.properties);
  }
  bytes_free(&fitted);
  return examiner->last.state;
}

static bool try_smaller(struct examiner *examiner, const struct bytes *candidate) {
  struct bytes fitted = bytes_copy(candidate->data, candidate->size);
  bool shows = input_fit(examiner->target->input, &fitted) && fitted.size == candidate->size &&
               examiner_run(examiner, &fitted) >= PROPERTY_BROKEN;
  if (shows) examiner->breach = examiner->last;
  bytes_free(shows ? &examiner->smallest : &fitted);
  if (shows) examiner->smallest = fitted;
  return shows;
}

struct examiner *examiner_create(const struct triage_options *options, struct target *target,
                                 const struct bytes *candidate) {
  struct examiner *examiner = xcalloc(1, sizeof *examiner);
  examiner->options = options;
  examiner->target = target;
  /* Only a run that knows which relation to watch can count how often it was decided before. */
  bool shows = try_smaller(examiner, candidate);
  if (shows && try_smaller(examiner, candidate)) return examiner;
  examiner_destroy(examiner);
  return NULL;
}

void examiner_destroy(struct examiner *examiner) {
  bytes_free(&examiner->smallest);
  free(examiner);
}

/* Tries the smallest without a piece, or with the original's bytes there. */
static void try_piece(struct examiner *examiner, size_t start, size_t end, size_t *runs) {
  const struct input *input = examiner->target->input;
  const struct bytes *best = &examiner->smallest;
  bool deletes = best->size - (end - start) >= input_min_size(input);
  if (!deletes && (end > input->original.size ||
                   memcmp(best->data + start, input->original.data + start, end - start) == 0))
    return;
  struct bytes other = bytes_copy(best->data, start);
  if (!deletes) bytes_append(&other, input->original.data + start, end - start);
  bytes_append(&other, best->data + end, best->size - end);
  try_smaller(examiner, &other);
  bytes_free(&other);
  ++*runs;
}

void examiner_shrink(struct examiner *examiner) {
  const struct bytes *best = &examiner->smallest;
  size_t element = examiner->target->input->format.element_size, runs = 0;
  for (size_t before = SIZE_MAX; best->size < before;) {
    before = best->size;
    for (size_t piece = (best->size / element + 1) / 2 * element; piece > 0;
         piece = piece / element / 2 * element)
      for (size_t end = best->size; end >= piece && runs < BREACH_SHRINK_RUNS; end -= piece)
        try_piece(examiner, end - piece, end, &runs);
  }
}
