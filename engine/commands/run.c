/* `symtest run`: discover, explore, judge, keep and report, in that order. */
#include "engine/commands/commands.h"
#include "engine/commands/study.h"
#include "engine/discover/leaders.h"
#include "engine/discover/survey.h"
#include "engine/judge/confirm.h"
#include "engine/search/exchange.h"
#include "engine/store/minimise.h"
#include "report/report.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/process.h"

#include <sys/resource.h>

static void say(const char *text) {
  printf("symtest: %s\n", text);
  fflush(stdout);
}

static char *explain_no_inputs(const struct study *study) {
  VEC_EACH (input, &study->inputs)
    if ((*input)->elsewhere) return NULL;
  /* Failed tests are the cause, and have a status and messages of their own. */
  if (study_status(&study->results) == EXIT_TEST_FAILED) return NULL;
  if (study->inputs.count)
    return xformat("nothing to explore: every input was skipped, such as %s: %s. `symtest list` "
                   "shows them all",
                   study->inputs.items[0]->origin, study->inputs.items[0]->skip_reason);
  return xstrdup(
      "nothing to explore: no file, standard input, argument or literal of a test reaches "
      "a branch in the code under test. Add a test that feeds one in; or, if `symtest "
      "list` takes the wrong code for test code, correct that in symtest.ini");
}

/* The stored cases that can be run now, as seeds of their leaders. The others go to `kept` as they
 * are: their test may be back in a later run. */
static seeds_t sort_out_stored(struct study *study, cases_t *kept) {
  seeds_t seeds = {0};
  size_t stale = 0;
  for (int findings = 1; findings >= 0; findings--) {
    VEC_EACH (stored, &study->stored) {
      if (!stored->test || (stored->finding != NULL) != findings) continue;
      struct input *leader = stored->input ? stored->input->leader : NULL;
      if (leader && !leader->skip_reason) {
        if (input_fit(leader, &stored->bytes))
          VEC_PUSH(&seeds, (struct seed){leader, &stored->bytes, !findings});
        continue;
      }
      if (!leader && stale++ < 10)
        strings_addf(
            &study->results.warnings,
            "cases/%s is stale: the test %s no longer has the %s at %s. Remove the file to drop it",
            stored->id, stored->test, stored->kind, stored->origin);
      cases_take(kept, stored);
    }
  }
  if (stale > 10) strings_addf(&study->results.warnings, "%zu more cases are stale", stale - 10);
  return seeds;
}

struct rechecking {
  const struct study *study;
  suspects_t *found; /* for each stored case */
};

static void recheck(void *context, size_t index) {
  const struct rechecking *job = context;
  const struct stored_case *stored = &job->study->stored.items[index];
  if (stored->finding)
    verdict_replay(job->study->workspace, stored->input->leader, &stored->bytes, stored->finding,
                   &job->found[index]);
}

/* Earlier findings are judged again whatever the budget, so that a short run cannot lose one. */
static suspects_t recheck_findings(const struct study *study) {
  struct rechecking job = {study, xcalloc(study->stored.count, sizeof *job.found)};
  pool_for(study->workspace->pool, study->stored.count, recheck, &job);
  suspects_t suspects = {0};
  for (size_t i = 0; i < study->stored.count; i++)
    suspects_merge(&suspects, &job.found[i]);
  free(job.found);
  return suspects;
}

/* The case of a finding that is gone stays, so that the fault fails at once if it returns. */
static void keep_findings(struct study *study, const suspects_t *suspects, cases_t *kept) {
  VEC_EACH (suspect, suspects)
    cases_add(kept, suspect->input, &suspect->finding.after, suspect->finding.id,
              suspect->finding.kind);
  VEC_EACH (stored, &study->stored)
    if (stored->finding)
      cases_add(kept, stored->input->leader, &stored->bytes, stored->id, stored->finding);
}

/* `candidates` holds the stored cases, which win over new ones that are no better. */
static void choose_cases(struct study *study, struct exploration *exploration, seeds_t *candidates,
                         cases_t *kept) {
  VEC_EACH (entry, &exploration->corpus.all)
    if (!(*entry)->is_step && !bytes_equal(&(*entry)->bytes, &(*entry)->input->original))
      VEC_PUSH(candidates, (struct seed){(*entry)->input, &(*entry)->bytes, false});
  minimise_cases(study->workspace, &study->suite, &study->inputs, candidates, kept);
  seeds_t chosen = {0};
  VEC_EACH (stored, kept)
    if (stored->input && input_leads(stored->input))
      VEC_PUSH(&chosen, (struct seed){stored->input, &stored->bytes, false});
  search_check_rest(study->workspace, exploration, &chosen);
  VEC_FREE(&chosen);
}

static void explore(struct study *study, suspects_t *suspects) {
  struct workspace *workspace = study->workspace;
  cases_t kept = {0};
  seeds_t candidates = sort_out_stored(study, &kept);
  *suspects = recheck_findings(study);
  struct exploration exploration =
      search_run(workspace, &study->suite, &study->inputs, &candidates, &study->results);
  say("confirming findings and counting coverage");
  process_ignore_interrupts();
  choose_cases(study, &exploration, &candidates, &kept);
  suspects_merge(suspects, &exploration.suspects);
  confirm_suspects(workspace, suspects, true);
  keep_findings(study, suspects, &kept);
  VEC_EACH (stored, &kept)
    if (stored->input) stored->input->cases++;
  study->results.stats.cases = kept.count;
  study_note(study, store_save(workspace->out, &kept));
  VEC_FREE(&candidates);
  cases_free(&kept);
  exploration_free(&exploration);
}

static void count_coverage(struct study *study) {
  char *no_room = workspace_check_room(study->workspace);
  if (no_room) {
    study_note(study, no_room);
    return;
  }
  const struct sites *sites = study->workspace->sites[VARIANT_COVERAGE];
  char *cases = path_absolute(study->workspace->scratch, "cases");
  struct coverage_data data = {study->suite.coverage_directory, cases, {0}, {0}};
  struct table files = {0};
  for (int tests = 0; tests < 2; tests++) {
    for (uint32_t i = 0; i < study->suite.covered_count; i++) {
      const struct site_info *site = sites_at(sites, i);
      if (site->kind != SITE_ENTRY || !*site->file || (site->role != ROLE_LIBRARY) != tests)
        continue;
      if (!tests && table_add(&files, hash_text(site->file, 0)))
        strings_add(&data.files, site->file);
      if (tests && table_get(&files, hash_text(site->file, 0)))
        VEC_PUSH(&data.excluded,
                 (struct excluded_function){(char *)site->file, (char *)site->function});
    }
  }
  char *error = report_coverage(&study->results, &data, study->workspace->out);
  /* Tests that crash or hang leave no data, and they are the cause to report. */
  if (error && study_status(&study->results) == EXIT_TEST_FAILED) {
    strings_add(&study->results.warnings, error);
    free(error);
  } else {
    study_note(study, error);
  }
  table_free(&files);
  strings_free(&data.files);
  VEC_FREE(&data.excluded);
  free(cases);
}

static double cpu_seconds(int who) {
  struct rusage usage = {0};
  getrusage(who, &usage);
  return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6;
}

static void run_discovered(struct study *study) {
  leaders_choose(&study->inputs, study->workspace->settings->shard);
  survey_take_baselines(study->workspace, &study->inputs, MODE_COUNTED);
  size_t usable = 0;
  VEC_EACH (input, &study->inputs)
    usable += !(*input)->skip_reason;
  suspects_t suspects = {0};
  if (process_interrupted()) {
    study_note(study, xstrdup("interrupted while looking for inputs"));
  } else if (usable) {
    printf("symtest: exploring %zu input%s\n", usable, usable == 1 ? "" : "s");
    fflush(stdout);
    explore(study, &suspects);
  } else {
    study_note(study, explain_no_inputs(study));
  }
  study_describe(study, &suspects);
  study_end_runs(study);
  study->results.stats.cpu_seconds = cpu_seconds(RUSAGE_SELF) + cpu_seconds(RUSAGE_CHILDREN);
  if (!process_interrupted()) count_coverage(study);
}

int command_run(const struct settings *settings) {
  struct study study;
  if (study_open(&study, settings) && study_note(&study, report_find_tools()) &&
      study_note(&study, exchange_check(&settings->corpus)) &&
      (!settings->diff || study_note(&study, report_changes(&study.results, settings->diff)))) {
    say("running the tests to find their inputs");
    if (study_discover(&study, &(strings_t){0}, NULL)) run_discovered(&study);
  }
  int status = study_conclude(&study.results, settings, study.workspace->out);
  study_close(&study);
  return status;
}
