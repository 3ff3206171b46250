#include "engine/cli/explore.h"

#include "engine/corpus/matching.h"
#include "engine/corpus/minimise.h"
#include "engine/triage/confirm.h"
#include "engine/triage/triage.h"
#include "report/report.h"
#include "support/hash.h"
#include "support/process.h"
#include "support/table.h"

#include <math.h>

enum { MAX_STALE_WARNINGS = 10 };

/* The stored cases that can be run now. */
struct stored_seeds {
  target_candidates_t all; /* findings first */
  size_t finding_count;
  matched_cases_t findings;
};

/* Cases that cannot be run go to `kept` as they are, since their test may be back in a later run.
 */
static struct stored_seeds sort_out_stored(const cases_t *stored, const struct inventory *inventory,
                                           struct exploration *exploration) {
  struct stored_seeds seeds = {0};
  matched_cases_t matches = match_cases(stored, inventory);
  size_t stale = 0;
  for (int findings = 1; findings >= 0; findings--) {
    VEC_EACH (matched, &matches) {
      struct stored_case *each = matched->stored;
      struct target *target = matched_target(matched);
      if (!each->test || (each->finding != NULL) != findings) continue;
      if (target && findings) VEC_PUSH(&seeds.findings, *matched);
      if (target && input_fit(target->input, &each->bytes))
        VEC_PUSH(&seeds.all, (struct target_candidate){target, &each->bytes});
      if (!matched->item && stale++ < MAX_STALE_WARNINGS)
        strings_addf(
            &exploration->warnings,
            "cases/%s is stale: the test %s no longer has the %s at %s. Remove the file to drop it",
            each->id, each->test, each->kind, each->origin);
      if (!target) cases_take(&exploration->kept, each);
    }
    if (findings) seeds.finding_count = seeds.all.count;
  }
  if (stale > MAX_STALE_WARNINGS)
    strings_addf(&exploration->warnings, "%zu more cases are stale", stale - MAX_STALE_WARNINGS);
  VEC_FREE(&matches);
  return seeds;
}

/* Frees the requests. */
static void triage_into(faults_t *faults, const struct triage_options *triage,
                        triage_requests_t *requests, double deadline) {
  faults_t *found = triage_each(triage, requests, deadline);
  for (size_t i = 0; i < requests->count; i++)
    faults_merge(faults, found[i]);
  free(found);
  VEC_FREE(requests);
}

/* Earlier findings are triaged again whatever the budget, so that a short run cannot lose one. */
static faults_t replay_findings(const struct triage_options *triage,
                                const matched_cases_t *findings) {
  triage_requests_t requests = {0};
  VEC_EACH (matched, findings)
    VEC_PUSH(&requests, (struct triage_request){{matched_target(matched), &matched->stored->bytes},
                                                fault_class_of_kind(matched->stored->finding),
                                                true});
  faults_t faults = {0};
  triage_into(&faults, triage, &requests, INFINITY);
  return faults;
}

static void show_progress(const struct search_progress *progress) {
  if (progress)
    report_progress(&(struct progress){progress->seconds, progress->fraction, progress->runs,
                                       progress->new_directions, progress->finds,
                                       progress->confirmed},
                    stdout);
  else
    report_progress_end(stdout);
}

static struct search_options search_options(const struct settings *settings,
                                            const struct changes *changes) {
  const strings_t *without = &settings->without;
  return (struct search_options){.time_s = settings->time_s,
                                 .runs = settings->runs,
                                 .seed = hash_number(settings->shard.index, settings->seed),
                                 .solver = !strings_match(without, "solver"),
                                 .mutation = !strings_match(without, "mutation"),
                                 .jigsaw = !strings_match(without, "jigsaw"),
                                 .z3 = !strings_match(without, "z3"),
                                 .recount = !strings_match(without, "recount"),
                                 .snapshots = !strings_match(without, "snapshots"),
                                 .changes = changes,
                                 .fuzzer_directories = &settings->corpus,
                                 .show_progress = show_progress};
}

/* The stored cases come first, so they win over new ones that are no better. */
static void keep_for_coverage(const struct search_request *request,
                              const struct stored_seeds *seeds, struct exploration *exploration) {
  target_candidates_t candidates = {0};
  VEC_EACH (seed, &seeds->all)
    VEC_PUSH(&candidates, *seed);
  VEC_EACH (find, &exploration->search.finds)
    VEC_PUSH(&candidates, (struct target_candidate){find->target, &find->bytes});
  bool *is_stored = xcalloc(candidates.count, sizeof *is_stored);
  for (size_t i = seeds->finding_count; i < seeds->all.count; i++)
    is_stored[i] = true;
  targets_t targets = inventory_targets(request->inventory);
  target_candidates_t chosen = minimise_corpus(&(struct minimise_request){
      request->executors, request->sites.of[VARIANT_COVERAGE], request->suite_covered, &targets,
      &candidates, is_stored, request->options.snapshots});
  VEC_EACH (candidate, &chosen)
    cases_add(&exploration->kept, candidate->target->input, candidate->bytes, NULL, NULL);
  VEC_FREE(&chosen);
  VEC_FREE(&targets);
  VEC_FREE(&candidates);
  free(is_stored);
}

/* Runs under the sanitizers those of the kept cases that the search had no budget for. */
static void sanitize_rest(const struct search_request *request, struct exploration *exploration) {
  struct table unsanitized = {0};
  VEC_EACH (find, &exploration->search.finds)
    if (find->unsanitized)
      table_add(&unsanitized, bytes_hash(&find->bytes, find->target->input->id));
  matched_cases_t matches = match_cases(&exploration->kept, request->inventory);
  triage_requests_t requests = {0};
  VEC_EACH (matched, &matches) {
    struct target_candidate candidate = {matched_target(matched), &matched->stored->bytes};
    if (candidate.target &&
        table_get(&unsanitized, bytes_hash(candidate.bytes, candidate.target->input->id)))
      VEC_PUSH(&requests, (struct triage_request){.candidate = candidate});
  }
  double deadline = clock_seconds() + 1 + request->options.time_s / LAST_SANITIZE_SHARE;
  triage_into(&exploration->search.faults, request->triage, &requests,
              request->options.runs ? INFINITY : deadline);
  VEC_FREE(&matches);
  table_free(&unsanitized);
}

/* The case of a finding that is gone stays, so that the fault fails at once if it returns. */
static void keep_findings(const matched_cases_t *earlier, struct exploration *exploration) {
  VEC_EACH (fault, &exploration->faults)
    cases_add(&exploration->kept, fault->target->input, &fault->finding.after, fault->finding.id,
              fault->finding.kind);
  VEC_EACH (matched, earlier)
    cases_add(&exploration->kept, matched_target(matched)->input, &matched->stored->bytes,
              matched->stored->id, matched->stored->finding);
}

struct exploration explore(struct run_context *context, const struct found_inputs *found,
                           const struct changes *changes) {
  struct exploration exploration = {0};
  struct stored_seeds seeds = sort_out_stored(&context->stored, &found->inventory, &exploration);
  exploration.faults = replay_findings(&context->triage, &seeds.findings);
  struct search_request request = {.options = search_options(context->settings, changes),
                                   .executors = &context->executors,
                                   .triage = &context->triage,
                                   .sites = context->sites,
                                   .root = context->settings->root,
                                   .inventory = &found->inventory,
                                   .suite_covered = &found->suite.covered,
                                   .seeds = &seeds.all};
  exploration.search = search_run(&request);
  puts("symtest: confirming findings and counting coverage");
  fflush(stdout);
  process_ignore_interrupts();
  keep_for_coverage(&request, &seeds, &exploration);
  sanitize_rest(&request, &exploration);
  faults_merge(&exploration.faults, exploration.search.faults);
  exploration.search.faults = (faults_t){0};
  confirm_faults(&context->triage, &exploration.faults, true);
  keep_findings(&seeds.findings, &exploration);
  VEC_FREE(&seeds.all);
  VEC_FREE(&seeds.findings);
  return exploration;
}
