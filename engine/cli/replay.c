#include "engine/cli/replay.h"

#include "engine/cli/collect_results.h"
#include "engine/cli/replay_cases.h"
#include "engine/triage/confirm.h"
#include "report/report.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/table.h"
#include "support/text.h"

#include <string.h>

/* Keeps only the cases named, each by its id or by a path that ends in it. */
static char *select_cases(cases_t *cases, const strings_t *names, const char *out) {
  if (!names->count) return NULL;
  struct table wanted = {0}, stored_ids = {0};
  char *error = NULL;
  VEC_EACH (stored, cases)
    table_add(&stored_ids, hash_text(stored->id, 0));
  VEC_EACH (name, names) {
    const char *id = path_name(*name);
    table_add(&wanted, hash_text(id, 0));
    if (!error && !table_get(&stored_ids, hash_text(id, 0)) && strcmp(id, "index.json") != 0)
      error = xformat("there is no case %s in %s/cases. Name one of the files there, or give the "
                      "directory of the run with -C or --out",
                      id, out);
  }
  cases_t selected = {0};
  VEC_EACH (stored, cases)
    if (table_get(&wanted, hash_text(stored->id, 0))) cases_take(&selected, stored);
  cases_free(cases);
  *cases = selected;
  table_free(&wanted);
  table_free(&stored_ids);
  return error;
}

static void print_case(const struct replayed_case *replay) {
  const struct stored_case *stored = replay->matched->stored;
  const struct fault *surest = NULL;
  VEC_EACH (fault, &replay->faults)
    if (!surest || fault_rank(fault) < fault_rank(surest)) surest = fault;
  const char *outcome = !surest                          ? "no fault"
                        : doubt_is_misuse(surest->doubt) ? doubt_text(surest->doubt)
                                                         : surest->finding.kind;
  struct bytes line = {0};
  text_line(&line, "cases/%s (%s, %s): %s%s", stored->id, stored->test, stored->origin,
            replay->why_not_run ? "not run: " : "", text_or(replay->why_not_run, outcome));
  fputs(bytes_text(&line), stdout);
  bytes_free(&line);
}

/* Returns how many cases could be run. */
static size_t replay_all(const struct run_context *context, const struct inventory *inventory,
                         struct results *results) {
  matched_cases_t matches = match_cases(&context->stored, inventory);
  replayed_cases_t replays = replay_cases(context, inventory, &matches, false);
  faults_t faults = {0};
  size_t count = 0;
  VEC_EACH (replay, &replays) {
    if (replay->faults.count || replay->why_not_run || context->settings->operands.count)
      print_case(replay);
    count += !replay->why_not_run;
    faults_merge(&faults, replay->faults);
    replay->faults = (faults_t){0};
  }
  replayed_cases_free(&replays);
  VEC_FREE(&matches);
  confirm_faults(&context->triage, &faults, false);
  results_add_inputs(results, context, inventory, &faults, NULL, NULL);
  VEC_EACH (finding, &results->findings) {
    printf("\n");
    report_print_finding(results, finding, stdout);
  }
  size_t findings = results->findings.count;
  printf("\nReplayed %zu case%s: %zu finding%s.\n", count, text_plural(count), findings,
         text_plural(findings));
  if (count < context->stored.count) printf("Not run: %zu.\n", context->stored.count - count);
  return count;
}

static void replay_selected(const struct run_context *context, struct results *results) {
  const char *out = context->output.path;
  if (context->stored.count) {
    struct found_inputs found = find_inputs_of_cases(context, &context->stored, false);
    if (results_take_tests(results, &found) && !replay_all(context, &found.inventory, results) &&
        results_exit_status(results) == EXIT_CLEAN)
      results_note_error(results, xstrdup("no case could be run"));
    found_inputs_free(&found);
    return;
  }
  char *index = path_absolute(out, "cases/index.json");
  if (file_exists(index))
    printf("Replayed 0 cases: the last run kept none.\n");
  else
    results_note_error(results, xformat("there are no cases in %s. Do `symtest run` first", out));
  free(index);
}

int command_replay(const struct settings *settings) {
  struct run_context context;
  struct results results = results_start(settings);
  if (results_note_error(&results, run_context_open(&context, settings)) &&
      results_note_error(&results,
                         select_cases(&context.stored, &settings->operands, context.output.path)))
    replay_selected(&context, &results);
  int status = results_finish_quietly(&results);
  results_free(&results);
  run_context_close(&context);
  return status;
}
