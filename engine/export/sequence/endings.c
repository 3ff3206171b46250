#include "engine/export/sequence/endings.h"

#include "engine/api/call_printer.h"
#include "engine/api/releases.h"

bool endings_allow_loop(const sequence_t *sequence, size_t own_count, bool is_cxx,
                        const struct sequence_log *failed, const struct sequence_log *plain) {
  size_t last = own_count - 1;
  bool allow = step_end_in(failed, last) == STEP_RETURNED &&
               step_end_in(plain, last) == STEP_RETURNED &&
               failed->steps[last].result != plain->steps[last].result;
  for (size_t at = own_count; allow && at < sequence->count; at++) {
    const struct step *release = &sequence->items[at];
    allow = step_end_in(failed, at) > STEP_PASSED_OVER ||
            step_end_in(plain, at) <= STEP_PASSED_OVER ||
            (release->arguments->step == last && !release->arguments->output && !is_cxx &&
             release->function->slots.count == 1);
  }
  return allow;
}

static bool are_one_object(const struct sequence_argument *a, const struct sequence_argument *b) {
  return a->step == b->step && a->output == b->output;
}

static bool may_take(const struct step *step, const struct sequence_argument *object) {
  for (size_t i = 0; i < step->function->slots.count; i++) {
    uint16_t flags = step->function->slots.items[i].slot.flags;
    if (step_passes_object(step, i) && are_one_object(&step->arguments[i], object) &&
        (flags & (SLOT_RELEASES | SLOT_DELETES | SLOT_MOVES) || (i && !(flags & SLOT_CONST))))
      return true;
  }
  return false;
}

void endings_add_after_fault(struct executor *executor, const struct target *target,
                             const sequence_t *sequence, size_t own_count,
                             struct sequence_log *log) {
  size_t last = own_count - 1;
  if (!last || step_end_in(log, last) != STEP_BEGUN) return;
  const struct api *api = target->input->invocation->api;
  struct bytes bytes = {0};
  sequence_t setup = {0};
  sequence_encode(&(sequence_t){sequence->items, last, 0}, &bytes);
  sequence_add_releases(api, &bytes);
  sequence_decode(api, &bytes, &setup);
  struct run run = executor_run(executor, target, MODE_COVERAGE, &bytes, (struct run_options){0});
  for (size_t at = own_count; at < sequence->count; at++) {
    const struct sequence_argument *object = sequence->items[at].arguments;
    log->steps[at].end = STEP_PASSED_OVER;
    for (size_t other = last; other < setup.count; other++)
      if (are_one_object(setup.items[other].arguments, object) &&
          step_end_in(run.sequence, other) == STEP_RETURNED &&
          !may_take(&sequence->items[last], object))
        log->steps[at] = run.sequence->steps[other];
    log->steps[at].is_after_failure = true;
  }
  log->step_count = sequence->count;
  sequence_free(&setup);
  bytes_free(&bytes);
}
