#include "engine/export/examine.h"

#include "engine/execute/fork_points.h"
#include "engine/export/mutants/oracle.h"
#include "engine/triage/confirm.h"
#include "engine/triage/triage.h"
#include "support/files.h"
#include "support/process.h"
#include "support/progress.h"
#include "support/text.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

struct visits {
  const struct export_plan *plan;
  VEC(case_list_t) groups;
  void (*visit)(void *context, struct exported_case *exported);
  void *context;
};

static void visit_group(void *context, size_t index) {
  const struct visits *visits = context;
  VEC_EACH (exported, &visits->groups.items[index]) {
    if (!process_interrupted()) visits->visit(visits->context, *exported);
    progress_advance(1);
  }
}

/* What was read of one test's program and source serves its next cases too. */
static int by_test(const void *a, const void *b) {
  const struct stored_case *first = ((const case_list_t *)a)->items[0]->stored,
                           *second = ((const case_list_t *)b)->items[0]->stored;
  int order = strcmp(first->test, second->test);
  return order ? order : strcmp(first->id, second->id);
}

void cases_visit(const struct export_plan *plan, const case_list_t *cases,
                 void (*visit)(void *context, struct exported_case *exported), void *context) {
  struct visits visits = {plan, .visit = visit, .context = context};
  struct table group_of = {0}; /* a target's, plus 1 */
  VEC_EACH (exported, cases) {
    const struct target *target = (*exported)->target;
    uint64_t *group = table_at(&group_of, (uintptr_t)target);
    if (!*group || target->input->kind->is_sequence) {
      VEC_PUSH(&visits.groups, (case_list_t){0});
      *group = visits.groups.count;
    }
    VEC_PUSH(&visits.groups.items[*group - 1], *exported);
  }
  VEC_SORT(&visits.groups, by_test);
  pool_for(plan->options->executors->pool, visits.groups.count, visit_group, &visits);
  VEC_EACH (group, &visits.groups)
    VEC_FREE(group);
  VEC_FREE(&visits.groups);
  table_free(&group_of);
}

/* With 0 for `max_calls`, the run ends where the target's runs do. */
static struct run run_for_coverage(const struct export_plan *plan,
                                   const struct exported_case *exported, uint32_t max_calls) {
  return executor_run(
      executors_current(plan->options->executors), exported->target, MODE_COVERAGE,
      &exported->stored->bytes,
      (struct run_options){.max_calls = max_calls, .failure = exported->stored->failure});
}

static goals_t goals_of(const struct export_plan *plan, const struct run *run) {
  return goals_of_run(plan->options->sites.of[VARIANT_COVERAGE], run, &plan->known);
}

void examine_calibrate(const struct export_plan *plan, struct target *target) {
  if (target->baselines[MODE_COVERAGE].known) return;
  executor_calibrate(executors_current(plan->options->executors), target, MODE_COVERAGE,
                     (struct run_options){0});
}

static void find_goals(void *context, struct exported_case *exported) {
  const struct export_plan *plan = context;
  examine_calibrate(plan, exported->target);
  struct run run = run_for_coverage(plan, exported, 0);
  goals_t reached = outcome_is_normal(run.result.outcome) ? goals_of(plan, &run) : (goals_t){0};
  goals_add_all(&exported->goals, &reached);
  VEC_FREE(&reached);
  if (!outcome_is_normal(run.result.outcome) && !exported->stored->finding)
    refusal_set(&exported->refusal, REFUSAL_DOES_NOT_END, NULL);
  exported->ends_well =
      !exported->target->input->kind->is_sequence && run_ends_well(exported->target, &run);
  exported->calls = MIN(run.calls.count, EXPORT_MAX_CALLS);
  exported->is_measured = true;
}

void examine_goals(struct export_plan *plan, size_t first) {
  case_list_t cases = {0};
  for (size_t i = 0; i < plan->cases.count; i++) {
    struct exported_case *exported = &plan->cases.items[i];
    if (i < first && (!exported->chosen || exported->is_measured)) continue;
    if (exported->refusal.reason || exported->fails) continue;
    /* Several threads share a driver's target, so none of them may calibrate it. */
    if (exported->target->input->kind->is_sequence) examine_calibrate(plan, exported->target);
    VEC_PUSH(&cases, exported);
  }
  progress_begin("measuring the cases", cases.count);
  cases_visit(plan, &cases, find_goals, plan);
  VEC_FREE(&cases);
}

static void describe_fault(struct exported_case *exported, const struct fault *fault) {
  const struct finding *finding = &fault->finding;
  exported->fails = finding->status != FINDING_UNCONFIRMED;
  exported->fault_class = fault->fault_class;
  exported->place =
      (struct frame){finding->place.function ? xstrdup(finding->place.function) : NULL,
                     xstrdup(text_or(finding->place.file, "?")), finding->place.line};
  if (!exported->fails)
    refusal_set(&exported->refusal, REFUSAL_UNCONFIRMED, doubt_text(fault->doubt));
  if (fault->fault_class == FAULT_CLASS_MEMORY_LIMIT)
    refusal_set(&exported->refusal, REFUSAL_USES_UP_MEMORY, NULL);
  if (!exported_case_is_pinned(exported))
    refusal_set(&exported->refusal, REFUSAL_SHOWS_FAULT, finding->kind);
  exported->purpose = xformat("Expected to fail: %s in %s.", finding->kind,
                              text_or(exported->place.function, path_name(exported->place.file)));
  exported->name = xformat("%s", finding->kind);
}

static void triage_cases(const struct export_plan *plan, const case_list_t *cases) {
  const struct triage_options *triage = plan->options->triage;
  triage_requests_t requests = {0};
  VEC_EACH (each, cases) {
    const struct stored_case *stored = (*each)->stored;
    VEC_PUSH(&requests, (struct triage_request){case_candidate(stored, (*each)->target),
                                                fault_class_of_kind(stored->finding),
                                                .find_leaks = stored->finding});
  }
  faults_t *faults = triage_each(triage, &requests, INFINITY);
  for (size_t i = 0; i < cases->count; i++) {
    if (faults[i].count) confirm_faults(triage, &faults[i], false);
    if (faults[i].count) describe_fault(cases->items[i], faults[i].items);
    faults_free(&faults[i]);
  }
  free(faults);
  VEC_FREE(&requests);
}

static void check_input(struct exported_case *exported) {
  char *skipped = exported->item ? skip_text(&exported->item->skip) : NULL;
  if (!exported->item)
    refusal_set(&exported->refusal, REFUSAL_STALE, exported->stored->kind);
  else if (!exported->target)
    refusal_set(&exported->refusal, REFUSAL_INPUT_SKIPPED, skipped);
  else if (!case_fits(exported->stored, exported->target->input))
    refusal_set(&exported->refusal, REFUSAL_DOES_NOT_FIT, NULL);
  free(skipped);
}

/* A committed case may show a fault that has come since. */
void examine_stored_cases(struct export_plan *plan) {
  case_list_t pinned = {0};
  VEC_EACH (exported, &plan->cases) {
    check_input(exported);
    if (!exported->refusal.reason && exported_case_is_pinned(exported)) VEC_PUSH(&pinned, exported);
  }
  progress_begin("repeating the findings", 0);
  triage_cases(plan, &pinned);
  VEC_FREE(&pinned);
  examine_goals(plan, 0);
}

static void count_calls(void *context, struct exported_case *exported) {
  const struct export_plan *plan = context;
  uint32_t reader = exported->target->rules.reader;
  goals_t kills = goals_with_aim(&exported->goals, AIM_KILL);
  goals_t wanted = goals_with_aim(&exported->goals, AIM_REACH);
  goals_add_all(&wanted, &kills);
  for (uint32_t least = reader ? reader : 1; least < exported->calls;) {
    uint32_t middle = (least + exported->calls) / 2;
    struct run run = run_for_coverage(plan, exported, middle);
    goals_t goals = goals_of(plan, &run);
    goals_t killed = oracle_filter(
        plan->options, case_candidate(exported->stored, exported->target), middle, &kills);
    goals_add_all(&goals, &killed);
    VEC_FREE(&killed);
    if (goals_include(&goals, &wanted))
      exported->calls = middle;
    else
      least = middle + 1;
    VEC_FREE(&goals);
  }
  VEC_FREE(&wanted);
  VEC_FREE(&kills);
}

/* A difference, or a fault that is mended, needs all its calls, whatever they reach. */
void examine_chosen(struct export_plan *plan, const case_list_t *cases) {
  case_list_t unchecked = {0}, counted = {0};
  VEC_EACH (each, cases) {
    struct exported_case *exported = *each;
    if (exported->target->input->kind->is_sequence) continue;
    if (!exported_case_is_pinned(exported)) VEC_PUSH(&unchecked, exported);
    if (exported->goals.count && !exported->stored->finding && !exported->difference)
      VEC_PUSH(&counted, exported);
  }
  progress_begin("checking the chosen cases", counted.count);
  triage_cases(plan, &unchecked);
  cases_visit(plan, &counted, count_calls, plan);
  VEC_FREE(&unchecked);
  VEC_FREE(&counted);
}
