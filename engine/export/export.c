#include "engine/export/export.h"

#include "engine/export/build_files.h"
#include "engine/export/choose_cases.h"
#include "engine/export/script_tests.h"
#include "engine/export/source_tests.h"
#include "support/files.h"
#include "support/process.h"
#include "support/text.h"

#include <string.h>

static int by_id(const void *a, const void *b) {
  return strcmp(((const struct exported_case *)a)->stored->id,
                ((const struct exported_case *)b)->stored->id);
}

static struct export_plan start_plan(const struct export_request *request) {
  struct export_plan plan = {&request->options, .directory = request->directory};
  for (size_t i = 0; i < request->cases->count; i++) {
    const struct matched_case *matched = &request->cases->items[i];
    VEC_PUSH(&plan.cases,
             (struct exported_case){matched->stored, matched->item, matched_target(matched),
                                    .committed = i < request->committed_count});
  }
  VEC_SORT(&plan.cases, by_id);
  return plan;
}

/* The case of a test in the manifest, or null. */
static struct exported_case *case_of(const struct export_plan *plan, const json_t *test) {
  const char *id = text_or(json_string_value(json_object_get(test, "case")), "");
  VEC_EACH (exported, &plan->cases)
    if (strcmp(exported->stored->id, id) == 0) return exported;
  return NULL;
}

static const struct exported_case *unrunnable_case_in(const struct export_plan *plan,
                                                      const json_t *tests) {
  for (size_t i = 0; i < json_array_size(tests); i++) {
    const struct exported_case *exported = case_of(plan, json_array_get(tests, i));
    if (exported && !exported->target) return exported;
  }
  return NULL;
}

/* A unit stays as it is if the user has edited it, or if one of its tests could not be made again.
 */
static void keep_units(struct export_plan *plan, struct bytes *summary) {
  const char *name = NULL;
  json_t *unit = NULL;
  json_object_foreach (export_directory_old_units(plan->directory), name, unit) {
    const json_t *tests = json_object_get(unit, "tests");
    const char *edited = export_directory_edited_file(plan->directory, unit);
    const struct exported_case *unrunnable = unrunnable_case_in(plan, tests);
    if (edited) {
      text_line(summary, "%s was edited, and is left as it is.", edited);
    } else if (unrunnable) {
      char *reason = refusal_text(&unrunnable->refusal);
      text_line(summary, "%s is left as it is until cases/%s is removed: %s.", name,
                unrunnable->stored->id, reason);
      free(reason);
    } else {
      continue;
    }
    export_directory_keep_unit(plan->directory, unit);
    for (size_t i = 0; i < json_array_size(tests); i++) {
      struct exported_case *exported = case_of(plan, json_array_get(tests, i));
      if (exported) exported_case_found_in(exported, unit);
    }
  }
}

static char *save_cases(const struct export_plan *plan) {
  cases_t chosen = {0};
  VEC_EACH (exported, &plan->cases)
    if (exported->chosen) VEC_PUSH(&chosen, *exported->stored);
  char *error = store_save(plan->directory->path, &chosen);
  VEC_FREE(&chosen);
  return error;
}

static void explain_refusal(const struct exported_case *exported, struct bytes *summary) {
  const struct stored_case *stored = exported->stored;
  char *no_script = refusal_text(&exported->script_refusal);
  char *no_test = refusal_text(&exported->refusal);
  text_line(summary, "cases/%s (%s, %s) is %s: %s%s%s.", stored->id, stored->test, stored->origin,
            exported->chosen ? "kept for `symtest replay` only" : "not exported",
            text_or(no_script, ""), no_script ? ", and " : "", no_test);
  free(no_script);
  free(no_test);
}

static void summarise(const struct export_plan *plan, struct bytes *summary) {
  const struct export_directory *directory = plan->directory;
  size_t tests = 0, failing = 0, replayed = 0;
  VEC_EACH (exported, &plan->cases) {
    bool has_test = exported_case_has_test(exported);
    tests += exported->has_script + exported->has_calls;
    failing += has_test && exported->fails;
    replayed += exported->chosen && !has_test;
    if (!has_test && exported->refusal.reason) explain_refusal(exported, summary);
  }
  VEC_EACH (name, &directory->left)
    text_line(summary, "%s was edited, and is left as it is. Remove it to have it written anew.",
              *name);
  if (!path_below(plan->options->root, directory->path))
    text_line(summary, "The directory is outside the project, so runs will not replay its cases.");
  text_line(summary,
            "Exported %zu test%s to %s: %zu expected to fail, %zu more case%s for replay only.",
            tests, text_plural(tests), directory->path, failing, replayed, text_plural(replayed));
  if (!directory->changed) text_line(summary, "No test has changed.");
}

struct export_result export_cases(const struct export_request *request) {
  struct export_plan plan = start_plan(request);
  struct export_result result = {0};
  struct bytes advice = {0};
  choose_cases(&plan, request->suite_covered);
  keep_units(&plan, &result.summary);
  char *error = export_script_tests(&plan);
  if (!error) error = export_source_tests(&plan);
  if (!error) error = export_build_files(&plan, &advice);
  if (!error && process_interrupted()) error = xstrdup("interrupted; nothing was written");
  if (!error) error = save_cases(&plan);
  if (!error) error = export_directory_save(plan.directory);
  if (error) {
    bytes_free(&result.summary);
  } else {
    summarise(&plan, &result.summary);
    text_line(&result.summary, "%s", bytes_text(&advice));
  }
  result.error = error;
  bytes_free(&advice);
  export_plan_free(&plan);
  return result;
}
