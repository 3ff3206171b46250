/* Stops runs at the starts and ends of calls, and bisects to the first moment at which a block can
 * no longer be reached. Call n starts at moment 2n - 1 and returns at moment 2n. */
#include "engine/triage/leaks.h"

#include "engine/execute/lift.h"
#include "engine/execute/sanitizer_output.h"

struct leak_search {
  struct executor *executor;
  const struct target *target;
  const struct bytes *candidate;
};

static struct run run_until(const struct leak_search *search, uint32_t moment) {
  struct run_options options = {
      .flags = BATCH_FIND_LEAKS, .go_on = true, .keep_calls = true, .last_moment = moment};
  return executor_run(search->executor, search->target, MODE_SANITIZER, search->candidate, options);
}

static bool has_leak(const struct run *run, const struct sanitizer_report *leak) {
  sanitizer_reports_t reports = sanitizer_output_parse(run->sanitizer_output);
  bool found = false;
  VEC_EACH (report, &reports) {
    bool same = report->sanitizer == SANITIZER_LEAK && report->stack.count == leak->stack.count;
    for (size_t i = 0; same && i < leak->stack.count; i++)
      same = report->stack.items[i].offset == leak->stack.items[i].offset;
    found |= same;
  }
  sanitizer_reports_free(&reports);
  return found;
}

/* A callback's longjmp gives the library no chance to clean up. */
static bool has_returned(const struct run *run, uint32_t call) {
  struct lifted_run lifted = lift_run(run);
  bool returned = program_call(&lifted.program, call) &&
                  lifted.observation.results.items[call - 1].end != CALL_UNWOUND;
  lifted_run_free(&lifted);
  return returned;
}

/* The leak is there at moment `lost`, and the unchanged test has none at moment 1. */
static bool is_dropped_in_call(const struct leak_search *search,
                               const struct sanitizer_report *leak, uint32_t lost) {
  for (uint32_t held = 1; lost - held > 1;) {
    uint32_t middle = held + (lost - held) / 2;
    struct run run = run_until(search, middle);
    *(has_leak(&run, leak) ? &lost : &held) = middle;
  }
  if (lost % 2) return false;
  struct run run = run_until(search, lost);
  return has_returned(&run, lost / 2);
}

sanitizer_reports_t leaks_of_library(struct executor *executor, const struct target *target,
                                     const struct bytes *candidate, uint32_t calls) {
  struct leak_search search = {executor, target, candidate};
  sanitizer_reports_t reports =
      sanitizer_output_parse(run_until(&search, 2 * calls).sanitizer_output);
  sanitizer_reports_t kept = {0}, others = {0};
  size_t traced = 0;
  VEC_EACH (report, &reports) {
    bool keep = report->sanitizer == SANITIZER_LEAK && traced++ < LEAKS_BISECTED_PER_RUN &&
                is_dropped_in_call(&search, report, 2 * calls);
    VEC_PUSH(keep ? &kept : &others, *report);
  }
  VEC_FREE(&reports);
  sanitizer_reports_free(&others);
  return kept;
}
