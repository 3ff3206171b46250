#include "engine/cli/comparison.h"

#include "engine/cli/phases.h"
#include "engine/compare/ages.h"
#include "engine/compare/differences.h"
#include "engine/triage/input_source.h"
#include "support/files.h"
#include "support/text.h"

#include <string.h>

/* Not in the scratch directory, where changed runs could replace the programs. */
#define BASE_DIRECTORY ".base"

void comparison_start(struct base_comparison *comparison, const struct run_context *context,
                      const struct found_inputs *found, struct results *results) {
  const struct settings *settings = context->settings;
  if (!results->changes.base || strings_match(&settings->without, "differences")) return;
  printf("symtest: building the library as it is at %s\n", settings->diff);
  fflush(stdout);
  phase_begin("building the base", TOTAL_BASE_PART);
  char *directory = path_absolute(context->output.path, BASE_DIRECTORY);
  struct base *base = &comparison->base;
  *base = base_build(&(struct base_request){settings->root, context->build, directory,
                                            &results->changes, &found->suite.invocations,
                                            context->executors.pool});
  free(directory);
  VEC_EACH (warning, &base->warnings)
    strings_add(&results->warnings, *warning);
  comparison->result = &results->comparison;
  results->comparison.extent = !base->failed_count ? COMPARED_WHOLLY
                               : base->built_count ? COMPARED_IN_PART
                                                   : COMPARED_NOTHING;
  if (!base->built_count) return;
  comparison->comparer = comparer_create(
      &(struct comparer_request){base, &context->executors, &found->inventory, &results->changes,
                                 settings->root, !strings_match(&settings->without, "snapshots")});
  size_t unreached = comparison->comparer->unreached;
  if (unreached)
    strings_addf(&results->warnings,
                 "%zu input%s not compared, since the tests end earlier with the library of %s",
                 unreached, unreached == 1 ? " is" : "s are", settings->diff);
}

static void list_unpassed(const struct hunks *hunks, hunk_set_t reached,
                          struct comparison_result *result) {
  VEC_EACH (hunk, &hunks->all) {
    if (reached & hunk_bit(hunk - hunks->all.items)) continue;
    struct changed_file file = {.path = xstrdup(hunk->path)};
    for (uint32_t line = hunk->first; line <= hunk->last; line++)
      VEC_PUSH(&file.lines, line);
    VEC_PUSH(&result->unpassed, file);
  }
}

void comparison_add_differences(const struct base_comparison *comparison,
                                struct search_result *search, cases_t *kept) {
  if (!comparison->comparer) return;
  comparison->result->runs = search->compared_runs;
  list_unpassed(&comparison->comparer->hunks, search->compared_hunks, comparison->result);
  shown_differences_t shown = differences_settle(comparison->comparer, &search->suspects);
  VEC_EACH (each, &shown) {
    struct stored_case stored = case_create(
        (struct target_candidate){each->target, .bytes = &each->difference.input}, NULL, NULL);
    if (each->difference.origin)
      input_as_source(comparison->comparer->executors, each->target, &each->difference.input, NULL,
                      &each->difference.input_source);
    each->difference.case_path = xformat("cases/%s", stored.id);
    cases_take(kept, &stored);
    VEC_PUSH(&comparison->result->differences, each->difference);
  }
  VEC_FREE(&shown);
}

void comparison_date(const struct base_comparison *comparison, const struct triage_options *triage,
                     faults_t *faults) {
  if (comparison->result) faults_date(&comparison->base, comparison->comparer, triage, faults);
}

void comparison_end(struct base_comparison *comparison) {
  if (comparison->comparer) comparer_destroy(comparison->comparer);
  base_free(&comparison->base);
}
