/* Stops runs at the starts and ends of calls, and bisects to the first moment at which a block can
 * no longer be reached. Call n starts at moment 2n - 1 and returns at moment 2n. */
#include "engine/judge/leaks.h"

enum { MAX_LEAKS_TRACED = 3 };

struct hunt {
  struct executor *executor;
  struct input *input;
  const struct bytes *candidate;
};

static struct run run_until(const struct hunt *hunt, uint32_t moment) {
  struct run_options options = {
      .flags = BATCH_FIND_LEAKS, .watch = true, .keep_events = true, .last_moment = moment};
  return executor_run(hunt->executor, hunt->input, MODE_CHECKED, hunt->candidate, options);
}

static bool has_leak(const struct run *run, const struct alarm *leak) {
  alarms_t alarms = sanitizer_parse(run->report);
  bool found = false;
  VEC_EACH (alarm, &alarms) {
    bool same = alarm->source == ALARM_LEAK && alarm->stack.count == leak->stack.count;
    for (size_t i = 0; same && i < leak->stack.count; i++)
      same = alarm->stack.items[i].offset == leak->stack.items[i].offset;
    found |= same;
  }
  alarms_free(&alarms);
  return found;
}

/* A callback's longjmp gives the library no chance to clean up. */
static bool has_returned(const struct run *run, uint32_t call) {
  return call <= run->calls.count && call <= CALLS_MAX_EVENTS &&
         run->events[call - 1].result_kind != RESULT_UNWOUND;
}

/* The leak is there at moment `lost`, and the unchanged test has none at moment 1. */
static bool is_dropped_in_call(const struct hunt *hunt, const struct alarm *leak, uint32_t lost) {
  for (uint32_t held = 1; lost - held > 1;) {
    uint32_t middle = held + (lost - held) / 2;
    struct run run = run_until(hunt, middle);
    *(has_leak(&run, leak) ? &lost : &held) = middle;
  }
  if (lost % 2) return false;
  struct run run = run_until(hunt, lost);
  return has_returned(&run, lost / 2);
}

alarms_t leaks_of_library(struct executor *executor, struct input *input,
                          const struct bytes *candidate, uint32_t calls) {
  struct hunt hunt = {executor, input, candidate};
  alarms_t alarms = sanitizer_parse(run_until(&hunt, 2 * calls).report);
  alarms_t kept = {0}, others = {0};
  size_t traced = 0;
  VEC_EACH (alarm, &alarms) {
    bool keep = alarm->source == ALARM_LEAK && traced++ < MAX_LEAKS_TRACED &&
                is_dropped_in_call(&hunt, alarm, 2 * calls);
    VEC_PUSH(keep ? &kept : &others, *alarm);
  }
  VEC_FREE(&alarms);
  alarms_free(&others);
  return kept;
}
