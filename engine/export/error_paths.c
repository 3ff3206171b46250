#include "engine/export/error_paths.h"

#include "engine/export/examine.h"
#include "engine/export/mutants/programs.h"
#include "support/process.h"
#include "support/progress.h"

#include <string.h>

/* A stored case stays where it is when the plan grows. */
struct sequence_case {
  const struct stored_case *stored;
  struct target *target;
};

static int by_size(const void *a, const void *b) {
  const struct stored_case *first = ((const struct sequence_case *)a)->stored,
                           *second = ((const struct sequence_case *)b)->stored;
  size_t left = first->bytes.size, right = second->bytes.size;
  return left != right ? (left > right) - (left < right) : strcmp(first->id, second->id);
}

/* `tried` has the places that have had their turn. */
static void fail_each_place(struct export_plan *plan, struct sequence_case each,
                            struct table *tried) {
  const struct bytes *bytes = &each.stored->bytes;
  struct run run = executor_run(
      executors_current(plan->options->executors), each.target, MODE_COVERAGE, bytes,
      (struct run_options){batch_flags_for(plan->options, each.target), .lists_failures = true,
                           .cost_limit = MUTANTS_MAX_CASE_COST, .cpu_limit_ms = MUTANTS_CPU_MS});
  VEC(uint64_t) places = {0};
  for (uint32_t i = 0; outcome_is_normal(run.result.outcome) && i < run.failures->place_count; i++)
    if (tried->count < EXPORT_MAX_FAILURE_PLACES && table_add(tried, run.failures->places[i].place))
      VEC_PUSH(&places, run.failures->places[i].place);
  VEC_EACH (place, &places) {
    struct target_candidate candidate = {each.target, bytes, {*place, .occurrence = 1}};
    if (program_run(plan->options, candidate, &run))
      plan_add(plan, case_create(candidate, NULL, NULL), each.target);
  }
  VEC_FREE(&places);
}

void error_paths_add(struct export_plan *plan) {
  VEC(struct sequence_case) cases = {0};
  VEC_EACH (exported, &plan->cases)
    if (exported->target && exported->target->input->kind->is_sequence &&
        !exported->refusal.reason && !exported->stored->finding && !exported->stored->failure.place)
      VEC_PUSH(&cases, (struct sequence_case){exported->stored, exported->target});
  VEC_SORT(&cases, by_size);
  struct table tried = {0};
  size_t first = plan->cases.count;
  progress_begin("making the new calls fail", 0);
  for (size_t i = 0; i < cases.count && !process_interrupted(); i++)
    fail_each_place(plan, cases.items[i], &tried);
  examine_goals(plan, first);
  table_free(&tried);
  VEC_FREE(&cases);
}
