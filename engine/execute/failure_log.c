#include "engine/execute/failure_log.h"

#include <string.h>

void failure_log_plan(struct failure_log *shared, const struct run_options *options,
                      bool is_sequence) {
  struct failure failure = options->failure;
  shared->plan =
      (struct failure_plan){.place = failure.place,
                            .occurrence = failure.occurrence,
                            .lists = options->lists_failures,
                            .persists = failure.way == FAILURE_PERSISTS,
                            .is_short = failure.way == FAILURE_SHORT,
                            .delivers = options->delivers,
                            .later_calls = is_sequence ? UINT32_MAX : options->later_calls,
                            .skipped_call = options->skipped_call};
  shared->summary = (struct failure_summary){0};
  shared->place_count = 0;
  shared->stack[0] = shared->opening_stack[0] = 0;
  if (options->guide)
    shared->guide = *options->guide;
  else
    shared->guide.layout = shared->guide.release_count = shared->guide.opener_count = 0;
}

static void copy_stack(char *copy, const char *shared) {
  size_t size = strnlen(shared, FAILURES_STACK_BYTES - 1);
  *(char *)mempcpy(copy, shared, size) = 0;
}

const struct failure_log *failure_log_copy(struct failure_log *copy,
                                           const struct failure_log *shared, bool has_listed) {
  copy->summary = shared->summary;
  if (copy->summary.function >= FALLIBLE_COUNT || copy->summary.end > FAILED_CALL_JUMPED)
    copy->summary = (struct failure_summary){0};
  copy->place_count = 0;
  for (uint32_t i = 0, count = shared->place_count; i < count && i < FAILURES_MAX_PLACES; i++) {
    struct failure_place place = shared->places[i];
    if (place.place && place.function < FALLIBLE_COUNT) copy->places[copy->place_count++] = place;
  }
  if (has_listed) copy->guide = shared->guide; /* only runners read it */
  copy_stack(copy->stack, shared->stack);
  copy_stack(copy->opening_stack, shared->opening_stack);
  return copy;
}
