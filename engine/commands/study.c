#include "engine/commands/study.h"

#include "engine/commands/commands.h"
#include "engine/discover/survey.h"
#include "engine/execute/children.h"
#include "engine/export/committed.h"
#include "report/report.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/process.h"

#include <errno.h>
#include <unistd.h>

bool study_note(struct study *study, char *error) {
  if (study->results.error)
    free(error);
  else
    study->results.error = error;
  return !study->results.error;
}

/* The file holds each word and a zero byte, so any word comes back as it was. */
static void recall_command(struct study *study) {
  const strings_t *given = &study->workspace->settings->command;
  char *path = path_absolute(study->workspace->out, ".command");
  struct bytes words = {0};
  VEC_EACH (word, given)
    bytes_append(&words, *word, strlen(*word) + 1);
  if (given->count && !file_write(path, words.data, words.size))
    study_note(study, xformat("cannot write %s: %s", path, strerror(errno)));
  if (!given->count && !file_exists("CTestTestfile.cmake")) file_read(path, &words);
  for (size_t at = 0; at < words.size; at += strlen(bytes_text(&words) + at) + 1)
    strings_add(&study->command, bytes_text(&words) + at);
  bytes_free(&words);
  free(path);
}

bool study_open(struct study *study, const struct settings *settings) {
  *study = (struct study){.workspace = workspace_open(settings),
                          .results = {.root = xstrdup(settings->root), .seed = settings->seed}};
  if (settings->shard.count > 1) {
    study->results.shard = settings->shard.index;
    study->results.shards = settings->shard.count;
  }
  recall_command(study);
  study_note(study, committed_load(settings->root, &study->stored));
  study->committed_count = study->stored.count;
  return study_note(study, store_load(study->workspace->out, &study->stored)) &&
         study_note(study, workspace_prepare_runs(study->workspace));
}

bool study_discover(struct study *study, const strings_t *tests, const struct table *keys) {
  struct workspace *workspace = study->workspace;
  if (!study_note(study,
                  suite_run(workspace, &study->command, tests, &study->suite, &study->results)))
    return false;
  children_adopt();
  committed_drop_invocations(&study->suite.invocations);
  study->inputs = survey_find_inputs(workspace, &study->suite.invocations, keys);
  store_match(&study->stored, &study->inputs);
  return !process_interrupted() ||
         study_note(study, xstrdup("interrupted while looking for inputs"));
}

/* An edited file has a new key. */
bool study_discover_stored(struct study *study, bool all_tests) {
  strings_t tests = {0};
  struct table keys = {0};
  bool any_file = false;
  VEC_EACH (stored, &study->stored) {
    if (!all_tests) strings_add(&tests, stored->test);
    table_add(&keys, stored->key);
    any_file |= !strcmp(stored->kind, input_kind_name(INPUT_FILE)) ||
                !strcmp(stored->kind, input_kind_name(INPUT_STDIN));
  }
  setenv(SKIP_EXPORTED_VARIABLE, "1", true);
  bool done = study_discover(study, &tests, any_file ? NULL : &keys);
  struct table needed = {0};
  VEC_EACH (stored, &study->stored)
    if (done && stored->input) table_add(&needed, stored->input->id);
  VEC_EACH (input, &study->inputs)
    if (!table_get(&needed, (*input)->id)) input_skip(*input, "it has no case");
  table_free(&needed);
  table_free(&keys);
  strings_free(&tests);
  return done;
}

static char *replay_command(const struct workspace *workspace, const char *id) {
  struct bytes command = {0};
  bytes_printf(&command, "symtest replay -C ");
  text_append_shell_word(&command, workspace->build);
  if (strcmp(workspace->settings->out, "symtest-out") != 0) {
    bytes_printf(&command, " --out ");
    text_append_shell_word(&command, workspace->settings->out);
  }
  if (workspace->settings->config) {
    bytes_printf(&command, " --config ");
    text_append_shell_word(&command, workspace->settings->config);
  }
  bytes_printf(&command, " %s", id);
  return (char *)command.data;
}

void study_describe(struct study *study, suspects_t *suspects) {
  struct results *results = &study->results;
  struct table index_of = {0};
  VEC_EACH (item, &study->inputs) {
    const struct input *input = *item;
    if (input->elsewhere) continue;
    *table_at(&index_of, input->id) = results->inputs.count;
    VEC_PUSH(&results->inputs,
             (struct input_result){.origin = xstrdup(input->origin),
                                   .kind = xstrdup(input_kind_name(input->shape.kind)),
                                   .test = xstrdup(input->invocation->test),
                                   .skip_reason =
                                       input->skip_reason ? xstrdup(input->skip_reason) : NULL,
                                   .size = input->original.size,
                                   .runs = input->runs,
                                   .cases = input->cases,
                                   .seconds = input->seconds});
  }
  VEC_EACH (suspect, suspects) {
    struct finding finding = suspect->finding;
    finding.input = table_get(&index_of, suspect->input->id);
    finding.before = bytes_copy(suspect->input->original.data, suspect->input->original.size);
    finding.case_path = xformat("cases/%s", finding.id);
    finding.replay = replay_command(study->workspace, finding.id);
    VEC_PUSH(&results->findings, finding);
  }
  VEC_FREE(suspects);
  table_free(&index_of);
}

int study_status(const struct results *results) {
  VEC_EACH (finding, &results->findings)
    if (finding->status == FINDING_CONFIRMED) return EXIT_FINDING;
  if (results->error) return EXIT_BROKEN;
  VEC_EACH (test, &results->tests)
    if (test->status == TEST_FAILED || test->status == TEST_TIMED_OUT) return EXIT_TEST_FAILED;
  return EXIT_CLEAN;
}

int study_conclude(struct results *results, const struct settings *settings, const char *out) {
  char *error = report_history(results, out);
  if (results->error)
    free(error);
  else
    results->error = error;
  bool passed = report_gates(
      results, &(struct gates){settings->min_lines, settings->min_branches, settings->no_drop});
  results->exit = study_status(results);
  if (!passed && results->exit != EXIT_BROKEN) results->exit = EXIT_FINDING;
  error = report_write(results, out);
  report_print(results, out, stdout);
  if (!error) return results->exit;
  fflush(stdout);
  fprintf(stderr, "symtest: %s\n", error);
  free(error);
  return results->exit == EXIT_FINDING ? EXIT_FINDING : EXIT_BROKEN;
}

void study_end_runs(struct study *study) {
  VEC_EACH (input, &study->inputs)
    for (int mode = 0; mode < MODE_COUNT; mode++) {
      if ((*input)->origins[mode] >= 0) close((*input)->origins[mode]);
      (*input)->origins[mode] = -1;
    }
  workspace_end_runs(study->workspace);
}

void study_close(struct study *study) {
  study_end_runs(study);
  VEC_EACH (input, &study->inputs)
    input_free(*input);
  VEC_FREE(&study->inputs);
  cases_free(&study->stored);
  suite_free(&study->suite);
  strings_free(&study->command);
  results_free(&study->results);
  workspace_close(study->workspace);
}
