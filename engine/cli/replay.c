#include "engine/cli/replay.h"

#include "engine/cli/collect_results.h"
#include "engine/corpus/matching.h"
#include "engine/triage/confirm.h"
#include "engine/triage/triage.h"
#include "report/report.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/table.h"
#include "support/text.h"

#include <math.h>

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

static void print_case(const struct matched_case *matched, const faults_t *faults) {
  const struct stored_case *stored = matched->stored;
  char *skipped = matched->item ? skip_text(&matched->item->skip) : NULL;
  printf("cases/%s (%s, %s): ", stored->id, stored->test, stored->origin);
  if (!matched->item)
    printf("stale: the test no longer has this %s\n", stored->kind);
  else if (skipped)
    printf("not run: %s\n", skipped);
  else
    printf("%s\n", faults->count ? faults->items[0].finding.kind : "no fault");
  free(skipped);
}

/* Returns how many cases could be run. */
static size_t replay_all(const struct run_context *context, const struct inventory *inventory,
                         struct results *results) {
  matched_cases_t matches = match_cases(&context->stored, inventory);
  triage_requests_t requests = {0};
  VEC_EACH (matched, &matches) {
    struct stored_case *stored = matched->stored;
    struct target *target = matched_target(matched);
    if (target && !input_fit(target->input, &stored->bytes)) target = NULL;
    VEC_PUSH(&requests, (struct triage_request){
                            {target, &stored->bytes}, fault_class_of_kind(stored->finding), true});
  }
  faults_t *found = triage_each(&context->triage, &requests, INFINITY), faults = {0};
  size_t count = 0;
  for (size_t i = 0; i < matches.count; i++) {
    bool ran = matched_target(&matches.items[i]);
    if (found[i].count || !ran || context->settings->operands.count)
      print_case(&matches.items[i], &found[i]);
    count += ran;
    faults_merge(&faults, found[i]);
  }
  free(found);
  VEC_FREE(&requests);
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
