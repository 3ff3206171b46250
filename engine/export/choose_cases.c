#include "engine/export/choose_cases.h"

#include "engine/execute/fork_points.h"
#include "engine/export/escape.h"
#include "engine/triage/confirm.h"
#include "engine/triage/triage.h"
#include "support/files.h"
#include "support/table.h"
#include "support/text.h"

#include <inttypes.h>
#include <string.h>

struct chooser {
  struct export_plan *plan;
  const struct bytes *covered;
  targets_t targets;
};

static const struct site_info *site_info(const struct export_plan *plan, uint32_t site) {
  return sites_at(plan->options->sites.of[VARIANT_COVERAGE], site);
}

static bool is_new(const struct chooser *chooser, uint32_t site) {
  return (site >= chooser->covered->size || !chooser->covered->data[site]) &&
         site_info(chooser->plan, site)->role == ROLE_LIBRARY;
}

/* With 0 for `max_calls`, the run ends where the target's runs do. */
static struct run run_for_coverage(const struct chooser *chooser,
                                   const struct exported_case *exported, uint32_t max_calls) {
  return executor_run(executors_current(chooser->plan->options->executors), exported->target,
                      MODE_COVERAGE, &exported->stored->bytes,
                      (struct run_options){.max_calls = max_calls});
}

static size_t new_sites_within(const struct chooser *chooser, const struct exported_case *exported,
                               uint32_t calls) {
  struct run run = run_for_coverage(chooser, exported, calls);
  size_t count = 0;
  for (uint32_t i = 0; i < run.hit_count; i++)
    count += is_new(chooser, run.hits[i].site);
  return count;
}

static void measure(const struct chooser *chooser, struct exported_case *exported) {
  struct run run = run_for_coverage(chooser, exported, 0);
  if (!outcome_is_normal(run.result.outcome))
    refusal_set(&exported->refusal, REFUSAL_DOES_NOT_END, NULL);
  for (uint32_t i = 0; i < run.hit_count; i++)
    if (is_new(chooser, run.hits[i].site)) VEC_PUSH(&exported->sites, run.hits[i].site);
  exported->calls = run.calls.count < EXPORT_MAX_CALLS ? run.calls.count : EXPORT_MAX_CALLS;
  /* The case of a fault that is mended needs all its calls, whatever they reach. */
  if (exported->stored->finding || !exported->sites.count) return;
  uint32_t reader = exported->target->rules.reader;
  for (uint32_t least = reader ? reader : 1; least < exported->calls;) {
    uint32_t middle = (least + exported->calls) / 2;
    if (new_sites_within(chooser, exported, middle) >= exported->sites.count)
      exported->calls = middle;
    else
      least = middle + 1;
  }
}

static void describe_fault(struct exported_case *exported, const struct fault *fault) {
  const struct finding *finding = &fault->finding;
  exported->fails = finding->status != FINDING_UNCONFIRMED;
  exported->leaks = fault->fault_class == FAULT_CLASS_LEAK;
  if (!exported->fails)
    refusal_set(&exported->refusal, REFUSAL_UNCONFIRMED, doubt_text(fault->doubt));
  if (fault->fault_class == FAULT_CLASS_MEMORY_LIMIT)
    refusal_set(&exported->refusal, REFUSAL_USES_UP_MEMORY, NULL);
  if (fault->fault_class == FAULT_CLASS_PROPERTY)
    refusal_set(&exported->refusal, REFUSAL_BREAKS_PROPERTY, finding->id);
  exported->purpose = xformat("Expected to fail: %s at %s:%" PRIu32 ".", finding->kind,
                              text_or(finding->place.file, "?"), finding->place.line);
}

/* A case that was kept for its coverage may show some other case's finding on its way. */
static void triage_case(const struct triage_options *triage, struct exported_case *exported) {
  const struct stored_case *stored = exported->stored;
  faults_t faults =
      triage_one(triage, (struct triage_request){case_candidate(stored, exported->target),
                                                 fault_class_of_kind(stored->finding),
                                                 .find_leaks = stored->finding});
  confirm_faults(triage, &faults, false);
  if (faults.count) describe_fault(exported, &faults.items[0]);
  faults_free(&faults);
}

static void measure_target(void *context, size_t index) {
  const struct chooser *chooser = context;
  struct executor *executor = executors_current(chooser->plan->options->executors);
  struct target *target = chooser->targets.items[index];
  executor_calibrate(executor, target, MODE_COVERAGE, (struct run_options){0});
  VEC_EACH (exported, &chooser->plan->cases)
    if (exported->target == target && !exported->refusal.reason &&
        !(exported->fails && exported->stored->finding))
      measure(chooser, exported);
  fork_point_close(executor, target, MODE_COVERAGE);
}

static size_t gain_of(const struct exported_case *exported, const struct table *reached) {
  size_t gain = 0;
  VEC_EACH (site, &exported->sites)
    gain += !table_get(reached, *site);
  return gain;
}

static void take(struct exported_case *exported, struct table *reached) {
  exported->chosen = true;
  VEC_EACH (site, &exported->sites)
    ++*table_at(reached, *site);
}

static struct exported_case *next_best(const struct export_plan *plan,
                                       const struct table *reached) {
  struct exported_case *best = NULL;
  size_t best_gain = 0;
  VEC_EACH (exported, &plan->cases) {
    size_t gain = exported->refusal.reason ? 0 : gain_of(exported, reached);
    if (gain > best_gain) best = exported, best_gain = gain;
  }
  return best;
}

static bool comes_before(const struct site_info *a, const struct site_info *b) {
  int order = strcmp(a->file, b->file);
  return order ? order < 0 : a->line < b->line;
}

/* Names the line that the fewest other tests reach. */
static char *describe_reach(const struct export_plan *plan, const struct exported_case *exported,
                            const struct table *reached) {
  const struct site_info *best = NULL;
  uint64_t fewest = UINT64_MAX;
  VEC_EACH (site, &exported->sites) {
    const struct site_info *info = site_info(plan, *site);
    uint64_t count = table_get(reached, *site);
    if (info->line && (count < fewest || (best && count == fewest && comes_before(info, best))))
      best = info, fewest = count;
  }
  if (exported->stored->finding)
    return xformat("This once caused a %s.", exported->stored->finding);
  if (!best) return xstrdup("The other tests now reach all that this does.");
  return xformat("Newly reaches %s:%" PRIu32 ".", path_shown(plan->options->root, best->file),
                 best->line);
}

static void prepare(struct chooser *chooser, struct exported_case *exported, struct table *seen) {
  struct stored_case *stored = exported->stored;
  char *stem = escape_identifier(stored->test);
  exported->name = xformat("%s_%s", stem, stored->id);
  free(stem);
  char *skipped = exported->item ? skip_text(&exported->item->skip) : NULL;
  if (!exported->item)
    refusal_set(&exported->refusal, REFUSAL_STALE, stored->kind);
  else if (!exported->target)
    refusal_set(&exported->refusal, REFUSAL_INPUT_SKIPPED, skipped);
  else if (!case_fits(stored, exported->target->input))
    refusal_set(&exported->refusal, REFUSAL_DOES_NOT_FIT, NULL);
  else if (table_add(seen, exported->target->input->id))
    VEC_PUSH(&chooser->targets, exported->target);
  free(skipped);
  if (!exported->refusal.reason) triage_case(chooser->plan->options->triage, exported);
}

void choose_cases(struct export_plan *plan, const struct bytes *covered) {
  struct chooser chooser = {plan, covered, {0}};
  struct table seen = {0}, reached = {0};
  VEC_EACH (exported, &plan->cases)
    prepare(&chooser, exported, &seen);
  pool_for(plan->options->executors->pool, chooser.targets.count, measure_target, &chooser);
  VEC_EACH (exported, &plan->cases)
    if (exported->committed || (exported->stored->finding && exported->item))
      take(exported, &reached);
  for (struct exported_case *best = NULL; (best = next_best(plan, &reached));)
    take(best, &reached);
  VEC_EACH (exported, &plan->cases)
    if (!exported->purpose) exported->purpose = describe_reach(plan, exported, &reached);
  table_free(&reached);
  table_free(&seen);
  VEC_FREE(&chooser.targets);
}
