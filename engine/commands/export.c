/* `symtest export DIR`: writes the stored cases as tests that need nothing of ours. */
#include "engine/export/export.h"

#include "engine/commands/commands.h"
#include "engine/commands/study.h"
#include "engine/discover/survey.h"
#include "report/formats/text.h"
#include "support/files.h"
#include "support/process.h"

#include <string.h>

static int by_id(const void *a, const void *b) {
  return strcmp(((const struct draft *)a)->stored->id, ((const struct draft *)b)->stored->id);
}

/* The directory's own cases come first, so that its version of a case wins. Those committed to
 * another directory belong there. */
static bool gather_cases(struct study *study, struct export *export) {
  cases_t cases = {0};
  if (!study_note(study, store_load(export->folder.path, &cases))) return false;
  size_t committed = cases.count;
  for (size_t i = study->committed_count; i < study->stored.count; i++)
    cases_take(&cases, &study->stored.items[i]);
  cases_free(&study->stored);
  study->stored = cases;
  for (size_t i = 0; i < cases.count; i++)
    VEC_PUSH(&export->drafts, (struct draft){&cases.items[i], .committed = i < committed});
  VEC_SORT(&export->drafts, by_id);
  return cases.count ||
         study_note(study, xformat("there are no cases to export in %s. Do `symtest run` first",
                                   study->workspace->out));
}

static struct draft *draft_of(const struct export *export, const json_t *test) {
  const char *id = text_or(json_string_value(json_object_get(test, "case")), "");
  VEC_EACH (draft, &export->drafts)
    if (strcmp(draft->stored->id, id) == 0) return draft;
  return NULL;
}

static const struct draft *stale_draft_in(const struct export *export, const json_t *tests) {
  for (size_t i = 0; i < json_array_size(tests); i++) {
    const struct draft *draft = draft_of(export, json_array_get(tests, i));
    if (draft && (!draft->stored->input || draft->stored->input->skip_reason)) return draft;
  }
  return NULL;
}

/* A unit stays as it is if the user has edited it, or if one of its tests could not be made again.
 */
static void keep_units(struct export *export, struct bytes *notes) {
  const char *name = NULL;
  json_t *unit = NULL;
  json_object_foreach (folder_old_units(&export->folder), name, unit) {
    const json_t *tests = json_object_get(unit, "tests");
    const char *edited = folder_edited_file(&export->folder, unit);
    const struct draft *stale = stale_draft_in(export, tests);
    if (edited)
      text_line(notes, "%s was edited, and is left as it is.", edited);
    else if (stale)
      text_line(notes, "%s is left as it is until cases/%s is removed: %s.", name,
                stale->stored->id, stale->refusal);
    else
      continue;
    folder_keep_unit(&export->folder, unit);
    for (size_t i = 0; i < json_array_size(tests); i++) {
      struct draft *draft = draft_of(export, json_array_get(tests, i));
      if (draft) draft_find_in(draft, unit);
    }
  }
}

static char *save_cases(const struct export *export) {
  cases_t chosen = {0};
  VEC_EACH (draft, &export->drafts)
    if (draft->chosen) VEC_PUSH(&chosen, *draft->stored);
  char *error = store_save(export->folder.path, &chosen);
  VEC_FREE(&chosen);
  return error;
}

static void summarise(const struct export *export, struct bytes *text) {
  size_t tests = 0, failing = 0, replayed = 0;
  VEC_EACH (draft, &export->drafts) {
    const struct stored_case *stored = draft->stored;
    tests += draft->has_script + draft->has_calls;
    failing += draft_has_test(draft) && draft->fails;
    replayed += draft->chosen && !draft_has_test(draft);
    if (draft_has_test(draft) || !draft->refusal) continue;
    text_line(text, "cases/%s (%s, %s) is %s: %s%s%s.", stored->id, stored->test, stored->origin,
              draft->chosen ? "kept for `symtest replay` only" : "not exported",
              text_or(draft->script_refusal, ""), draft->script_refusal ? ", and " : "",
              draft->refusal);
  }
  VEC_EACH (name, &export->folder.left)
    text_line(text, "%s was edited, and is left as it is. Remove it to have it written anew.",
              *name);
  if (!path_below(export->workspace->settings->root, export->folder.path))
    text_line(text, "The directory is outside the project, so runs will not replay its cases.");
  text_line(
      text, "Exported %zu test%s to %s: %zu expected to fail, %zu more case%s for replay only.",
      tests, text_plural(tests), export->folder.path, failing, replayed, text_plural(replayed));
  if (!export->folder.changed) text_line(text, "No test has changed.");
}

static void write_tests(struct study *study, struct export *export) {
  struct bytes text = {0}, advice = {0};
  survey_take_baselines(study->workspace, &study->inputs, MODE_CHECKED);
  export_choose(export,
                &(struct bytes){(uint8_t *)study->suite.covered, study->suite.covered_count, 0});
  keep_units(export, &text);
  if (study_note(study, export_scripts(export)) && study_note(study, export_programs(export)) &&
      study_note(study, export_adoption(export, &advice)) &&
      study_note(study,
                 process_interrupted() ? xstrdup("interrupted; nothing was written") : NULL) &&
      study_note(study, save_cases(export)) && study_note(study, folder_save(&export->folder))) {
    summarise(export, &text);
    text_line(&text, "%s", bytes_text(&advice));
    fputs(bytes_text(&text), stdout);
  }
  bytes_free(&advice);
  bytes_free(&text);
}

static void export_free(struct export *export) {
  VEC_EACH (draft, &export->drafts) {
    free(draft->name);
    free(draft->purpose);
    free(draft->refusal);
    free(draft->script_refusal);
    VEC_FREE(&draft->sites);
  }
  VEC_FREE(&export->drafts);
  folder_close(&export->folder);
}

static char *check_directory(const struct study *study, const char *path) {
  if (path_below(path, study->workspace->settings->root) ||
      strcmp(study->workspace->out, path) == 0)
    return xformat("%s is no place for the tests. Give them a directory of their own, such as "
                   "tests/generated",
                   path);
  return NULL;
}

int command_export(const struct settings *settings) {
  if (settings->operands.count != 1) die("export takes one directory, such as ../tests/generated");
  struct study study;
  struct export export = {0};
  bool open = study_open(&study, settings);
  export.workspace = study.workspace;
  if (open && study_note(&study, folder_open(&export.folder, settings->operands.items[0])) &&
      study_note(&study, check_directory(&study, export.folder.path)) &&
      gather_cases(&study, &export) && study_discover_stored(&study, true))
    write_tests(&study, &export);
  int status = study.results.error ? EXIT_BROKEN : EXIT_CLEAN;
  fflush(stdout);
  if (study.results.error) fprintf(stderr, "symtest: %s\n", study.results.error);
  export_free(&export);
  study_close(&study);
  return status;
}
