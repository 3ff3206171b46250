#include "engine/export/export.h"

#include "engine/export/boundaries.h"
#include "engine/export/build_files.h"
#include "engine/export/choose_cases.h"
#include "engine/export/conditions/off_limits.h"
#include "engine/export/error_paths.h"
#include "engine/export/examine.h"
#include "engine/export/favour.h"
#include "engine/export/fingerprint.h"
#include "engine/export/mutants/analysis.h"
#include "engine/export/old_units.h"
#include "engine/export/probe/probing.h"
#include "engine/export/reasons.h"
#include "engine/export/scope.h"
#include "engine/export/script_tests.h"
#include "engine/export/sequence/parsed_texts.h"
#include "engine/export/source_tests.h"
#include "engine/export/summary.h"
#include "engine/export/test_names.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/process.h"
#include "support/progress.h"
#include "support/text.h"

#include <inttypes.h>
#include <string.h>

static int by_id(const void *a, const void *b) {
  return strcmp(((const struct exported_case *)a)->stored->id,
                ((const struct exported_case *)b)->stored->id);
}

/* A fuzz target, or a main that feeds one. */
static bool is_harness(const struct site_info *site) {
  static const char target[] = "LLVMFuzzerTestOneInput";
  if (site->kind != SITE_ENTRY || strcmp(site->function, "main") != 0)
    return strcmp(site->function, target) == 0;
  struct bytes source = {0};
  bool feeds = file_read(site->file, &source) && strstr(bytes_text(&source), target);
  bytes_free(&source);
  return feeds;
}

/* A harness's source is test code, whatever its name. */
static void leave_out_harnesses(struct export_plan *plan) {
  const struct sites *sites = plan->options->sites.of[VARIANT_COVERAGE];
  struct table files = {0};
  for (uint32_t i = 0; i < sites_count(sites); i++)
    if (is_harness(sites_at(sites, i))) table_add(&files, hash_text(sites_at(sites, i)->file, 0));
  for (uint32_t i = 0; files.count && i < sites_count(sites); i++)
    if (table_get(&files, hash_text(sites_at(sites, i)->file, 0))) plan_leave_out(plan, i);
  table_free(&files);
}

static struct export_plan start_plan(const struct export_request *request) {
  struct export_plan plan = {
      &request->options, request->directory,
      .known = goals_covered(request->options.sites.of[VARIANT_COVERAGE], request->suite_covered),
      .max_tests = request->max_tests, .is_complete = fingerprint_matches(request)};
  for (size_t i = 0; i < request->cases->count; i++) {
    const struct matched_case *matched = &request->cases->items[i];
    VEC_PUSH(&plan.cases,
             (struct exported_case){matched->stored, matched->item, matched_target(matched),
                                    .committed = i < request->committed_count});
  }
  VEC_SORT(&plan.cases, by_id);
  leave_out_harnesses(&plan);
  off_limits_leave_out(&plan);
  old_units_recall(&plan);
  VEC_EACH (difference, &request->comparison->differences) {
    struct exported_case *exported =
        plan_find(&plan, path_name(text_or(difference->case_path, "")));
    if (!exported || exported->difference) continue;
    exported->difference =
        text_printable("%s changed at %s:%" PRIu32 ". Before: %s. After: %s.", difference->function,
                       text_or(difference->place.file, "?"), difference->place.line,
                       difference->before, difference->after);
  }
  VEC_EACH (exported, &plan.cases)
    exported->chosen = exported_case_is_pinned(exported) && (exported->item || exported->committed);
  return plan;
}

/* Those that the tests' inputs reach only on the way to an error. */
static goals_t goals_of_failing_calls(const struct export_plan *plan) {
  goals_t goals = {0};
  struct table seen = {0};
  for (int is_failing = 0; is_failing < 2; is_failing++)
    VEC_EACH (exported, &plan->cases) {
      if (exported->refusal.reason || exported->ends_well == is_failing ||
          exported->stored->failure.place || exported->target->input->kind->is_sequence)
        continue;
      VEC_EACH (goal, &exported->goals)
        if (table_add(&seen, goal->key) && is_failing) VEC_PUSH(&goals, *goal);
    }
  table_free(&seen);
  return goals;
}

static void add_boundary_cases(struct export_plan *plan) {
  target_candidates_t seeds = {0};
  struct table reached = table_copy(&plan->known), targets = {0};
  VEC_EACH (exported, &plan->cases) {
    VEC_EACH (goal, &exported->goals)
      table_add(&reached, goal->key);
    if (exported->refusal.reason || exported->stored->failure.place ||
        !target_is_favoured(plan, exported->target) ||
        !(exported->item || exported->target->input->kind->is_sequence))
      continue;
    VEC_PUSH(&seeds, case_candidate(exported->stored, exported->target));
    *table_at(&targets, exported->target->input->id) = (uintptr_t)exported->target;
  }
  goals_t weak = goals_of_failing_calls(plan);
  progress_begin("solving for boundaries", 0);
  cases_t found = boundaries_find(plan->options, &seeds, &reached, &weak);
  VEC_FREE(&weak);
  size_t first = plan->cases.count;
  VEC_EACH (stored, &found)
    plan_add(plan, *stored, (struct target *)table_get(&targets, stored->input_id));
  examine_goals(plan, first);
  VEC_FREE(&found);
  VEC_FREE(&seeds);
  table_free(&targets);
  table_free(&reached);
}

/* The sample's sequences are measured, since they may reach what only a test's inputs do so far. */
static void add_sample(struct export_plan *plan, const matched_cases_t *sample, bool is_sequence) {
  size_t first = plan->cases.count;
  VEC_EACH (matched, sample) {
    struct target *target = matched_target(matched);
    if (!target || target->input->kind->is_sequence != is_sequence ||
        !(is_sequence || target_is_favoured(plan, target)) ||
        !case_fits(matched->stored, target->input))
      continue;
    examine_calibrate(plan, target);
    plan_add(plan, case_create(case_candidate(matched->stored, target), NULL, NULL), target);
  }
  if (is_sequence) examine_goals(plan, first);
}

/* Those that are not stored, and that tests may be made of. */
static void add_more_cases(struct export_plan *plan, const matched_cases_t *sample) {
  plan->prefers_new_calls = favour_finds_many_programs(plan);
  if (!plan->is_complete) add_sample(plan, sample, true);
  if (!plan->is_complete && plan->prefers_new_calls) parsed_texts_add(plan, sample);
  favour_programs(plan);
  if (plan->is_complete) return;
  add_sample(plan, sample, false);
  add_boundary_cases(plan);
}

/* A run under `without = failures` stores none. */
static bool has_failures(const struct export_plan *plan) {
  VEC_EACH (exported, &plan->cases)
    if (exported->stored->failure.place) return true;
  return false;
}

/* Each round is for what the tests so far have not reached or killed. In the first, the mutants
 * whose cases cannot be made plain are offered to others at once, which saves a build. A test that
 * is given up may have been all that killed some mutant in passing, so that comes before the next.
 */
static void draft_tests(struct export_plan *plan, const struct export_request *request,
                        struct prober *prober) {
  if (!plan->is_complete && has_failures(plan)) error_paths_add(plan);
  struct mutation_analysis *analysis =
      plan->options->observables
          ? mutation_analysis_create(plan, request->inventory, request->suite_covered)
          : NULL;
  bool has_scripts = false; /* which see less, and so leave their mutants to other cases */
  for (int round = 0; round < EXPORT_ROUNDS && !process_interrupted(); round++) {
    if (!plan->is_complete) choose_more_cases(plan);
    int offers = !round ? MUTANTS_OFFERS : round == 1 || has_scripts;
    for (int turn = 0; analysis && turn < offers; turn++) {
      mutation_analysis_offer(analysis);
      choose_offered_cases(plan);
    }
    if (!prober_write_tests(prober)) break;
    has_scripts = analysis && mutation_analysis_review_scripts(analysis);
    if (!plan->max_tests) choose_tests(plan, false);
  }
  mutation_analysis_destroy(analysis);
}

/* A case whose test was refused at the last is of no use in the directory. */
static char *save_cases(struct export_plan *plan) {
  cases_t chosen = {0};
  VEC_SORT(&plan->cases, by_id);
  VEC_EACH (exported, &plan->cases) {
    exported->chosen &= exported_case_has_test(exported) || exported_case_is_pinned(exported);
    if (exported->chosen) VEC_PUSH(&chosen, *exported->stored);
  }
  char *error = store_save(plan->directory->path, &chosen);
  VEC_FREE(&chosen);
  return error;
}

struct export_result export_cases(const struct export_request *request) {
  struct export_plan plan = start_plan(request);
  struct export_result result = {0};
  struct bytes advice = {0};
  strings_t warnings = {0};
  examine_stored_cases(&plan);
  if (request->changes) scope_restrict(&plan, request->changes);
  add_more_cases(&plan, request->sample);
  old_units_keep_edited(&plan, &result.summary);
  struct prober *prober = prober_create(&plan, request->tests, request->drivers);
  draft_tests(&plan, request, prober);
  old_units_keep_unwritable(&plan, &result.summary);
  choose_tests(&plan, true);
  reasons_assign(&plan);
  test_names_assign(&plan);
  char *error = export_script_tests(&plan);
  if (!error) error = export_source_tests(&plan, &warnings);
  if (!error) old_units_keep_unwritable(&plan, &result.summary);
  progress_end();
  if (!error) error = export_build_files(&plan, &advice);
  if (!error && process_interrupted()) error = xstrdup("interrupted; nothing was written");
  if (!error) error = save_cases(&plan);
  fingerprint_update(request, &plan);
  if (!error) error = export_directory_save(plan.directory);
  if (error) {
    bytes_free(&result.summary);
  } else {
    VEC_EACH (warning, &warnings)
      text_line(&result.summary, "%s", *warning);
    export_summarise(&plan, &result.summary);
    text_line(&result.summary, "%s", bytes_text(&advice));
  }
  result.error = error;
  bytes_free(&advice);
  strings_free(&warnings);
  export_plan_free(&plan);
  prober_destroy(prober);
  return result;
}
