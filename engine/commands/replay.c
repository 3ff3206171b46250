/* `symtest replay`: runs stored cases under the sanitizers, and changes nothing. */
#include "engine/commands/commands.h"
#include "engine/commands/study.h"
#include "engine/discover/survey.h"
#include "engine/judge/confirm.h"
#include "report/report.h"
#include "support/files.h"
#include "support/hash.h"

/* Keeps only the cases named, each by its id or by a path that ends in it. */
static char *select_cases(struct study *study) {
  const strings_t *names = &study->workspace->settings->operands;
  const char *out = study->workspace->out;
  if (!names->count) return NULL;
  struct table wanted = {0}, stored_ids = {0};
  char *error = NULL;
  VEC_EACH (stored, &study->stored)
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
  VEC_EACH (stored, &study->stored)
    if (table_get(&wanted, hash_text(stored->id, 0))) cases_take(&selected, stored);
  cases_free(&study->stored);
  study->stored = selected;
  table_free(&wanted);
  table_free(&stored_ids);
  return error;
}

struct replaying {
  const struct study *study;
  suspects_t *found; /* for each case */
};

static bool can_replay(const struct stored_case *stored) {
  return stored->input && !stored->input->skip_reason;
}

static void replay_one(void *context, size_t index) {
  const struct replaying *job = context;
  struct stored_case *stored = &job->study->stored.items[index];
  if (can_replay(stored) && input_fit(stored->input, &stored->bytes))
    verdict_replay(job->study->workspace, stored->input, &stored->bytes, stored->finding,
                   &job->found[index]);
}

static void print_case(const struct stored_case *stored, const suspects_t *found) {
  printf("cases/%s (%s, %s): ", stored->id, stored->test, stored->origin);
  if (!stored->input)
    printf("stale: the test no longer has this %s\n", stored->kind);
  else if (!can_replay(stored))
    printf("not run: %s\n", stored->input->skip_reason);
  else
    printf("%s\n", found->count ? found->items[0].finding.kind : "no fault");
}

/* Returns how many cases could be run. */
static size_t replay_all(struct study *study) {
  survey_take_baselines(study->workspace, &study->inputs, MODE_CHECKED);
  struct replaying job = {study, xcalloc(study->stored.count, sizeof *job.found)};
  pool_for(study->workspace->pool, study->stored.count, replay_one, &job);
  suspects_t suspects = {0};
  size_t count = 0;
  for (size_t i = 0; i < study->stored.count; i++) {
    const struct stored_case *stored = &study->stored.items[i];
    if (job.found[i].count || !can_replay(stored) || study->workspace->settings->operands.count)
      print_case(stored, &job.found[i]);
    count += can_replay(stored);
    suspects_merge(&suspects, &job.found[i]);
  }
  free(job.found);
  confirm_suspects(study->workspace, &suspects, false);
  study_describe(study, &suspects);
  VEC_EACH (finding, &study->results.findings) {
    printf("\n");
    report_print_finding(&study->results, finding, stdout);
  }
  size_t findings = study->results.findings.count;
  printf("\nReplayed %zu case%s: %zu finding%s.\n", count, count == 1 ? "" : "s", findings,
         findings == 1 ? "" : "s");
  return count;
}

int command_replay(const struct settings *settings) {
  struct study study;
  if (study_open(&study, settings) && study_note(&study, select_cases(&study))) {
    char *index = path_absolute(study.workspace->out, "cases/index.json");
    if (!study.stored.count && !file_exists(index))
      study_note(&study,
                 xformat("there are no cases in %s. Do `symtest run` first", study.workspace->out));
    else if (!study.stored.count)
      printf("Replayed 0 cases: the last run kept none.\n");
    else if (study_discover_stored(&study, false) && !replay_all(&study) &&
             study_status(&study.results) == EXIT_CLEAN)
      study_note(&study, xstrdup("no case could be run"));
    free(index);
  }
  int status = study_status(&study.results);
  fflush(stdout);
  if (study.results.error) fprintf(stderr, "symtest: %s\n", study.results.error);
  study_close(&study);
  return status;
}
