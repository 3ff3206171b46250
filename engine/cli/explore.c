#include "engine/cli/explore.h"

#include "engine/cli/replay_cases.h"
#include "engine/corpus/minimise.h"
#include "engine/corpus/sample.h"
#include "engine/driver/samples.h"
#include "engine/search/cross_check.h"
#include "engine/search/relation_check.h"
#include "engine/triage/confirm.h"
#include "engine/triage/triage.h"
#include "report/report.h"
#include "support/deadline.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/process.h"
#include "support/progress.h"
#include "support/table.h"
#include "support/text.h"

#include <errno.h>
#include <math.h>
#include <string.h>

/* The stored cases, as this run can use them. */
struct earlier_cases {
  matched_cases_t findings, others;
  /* Those that can be run on their own inputs, findings first; then stale ones, on the inputs that
   * seem to have taken the place of theirs. */
  target_candidates_t seeds;
  size_t own_count;
};

/* Only the plain mode ends a hang at once. Each later step would wait seconds for it. */
static bool still_hangs(const struct executors *executors, const struct stored_case *stored,
                        const struct target *target) {
  return target->is_ready && fault_class_is_limit(fault_class_of_kind(stored->finding)) &&
         executor_run(executors_current(executors), target, MODE_PLAIN, &stored->bytes,
                      (struct run_options){0})
                 .result.outcome > OUTCOME_DROPPED;
}

static void add_seeds(const struct executors *executors, const matched_cases_t *matches,
                      bool guesses, target_candidates_t *seeds) {
  VEC_EACH (matched, matches) {
    const struct inventory_item *item = guesses ? matched->guess : matched->item;
    if (item && item->target && case_fits(matched->stored, item->target->input) &&
        !still_hangs(executors, matched->stored, item->target))
      VEC_PUSH(seeds, case_candidate(matched->stored, item->target));
  }
}

static struct earlier_cases sort_out_stored(const struct run_context *context,
                                            const struct inventory *inventory) {
  struct earlier_cases earlier = {0};
  matched_cases_t matches = match_cases(&context->stored, inventory);
  VEC_EACH (matched, &matches)
    VEC_PUSH(matched->stored->finding ? &earlier.findings : &earlier.others, *matched);
  VEC_FREE(&matches);
  for (int guesses = 0; guesses < 2; guesses++) {
    earlier.own_count = earlier.seeds.count;
    add_seeds(&context->executors, &earlier.findings, guesses, &earlier.seeds);
    add_seeds(&context->executors, &earlier.others, guesses, &earlier.seeds);
  }
  return earlier;
}

static void earlier_cases_free(struct earlier_cases *earlier) {
  VEC_FREE(&earlier->seeds);
  VEC_FREE(&earlier->findings);
  VEC_FREE(&earlier->others);
}

/* Only new calls have a use for them. */
static sample_files_t read_sample_files(const char *root, const struct inventory *inventory) {
  bool has_driver = false;
  VEC_EACH (item, &inventory->items)
    has_driver |= item->target && item->input->kind->is_sequence;
  strings_t paths = has_driver ? sample_files_find(root) : (strings_t){0};
  sample_files_t samples = {0};
  VEC_EACH (path, &paths) {
    struct bytes content = {0};
    file_read(*path, &content);
    VEC_PUSH(&samples, content);
  }
  strings_free(&paths);
  return samples;
}

static void show_progress(const struct search_progress *progress) {
  report_progress(&(struct progress){progress->fraction, progress->runs, progress->new_directions,
                                     progress->finds, progress->confirmed});
}

static struct search_options search_options(const struct settings *settings,
                                            const struct changes *changes) {
  const strings_t *without = &settings->without;
  return (struct search_options){.time_s =
                                     fmin(settings->time_s, deadline_current() - clock_seconds()),
                                 .runs = settings->runs,
                                 .seed = hash_number(settings->shard.index, settings->seed),
                                 .shard = settings->shard.index,
                                 .shards = settings->shard.count,
                                 .solver = !strings_match(without, "solver"),
                                 .mutation = !strings_match(without, "mutation"),
                                 .jigsaw = !strings_match(without, "jigsaw"),
                                 .z3 = !strings_match(without, "z3"),
                                 .recount = !strings_match(without, "recount"),
                                 .snapshots = !strings_match(without, "snapshots"),
                                 .failures = !strings_match(without, "failures"),
                                 .structure = !strings_match(without, "structure"),
                                 .growth = !strings_match(without, "growth"),
                                 .words = !strings_match(without, "words"),
                                 .streaks = !strings_match(without, "streaks"),
                                 .frontier = !strings_match(without, "frontier"),
                                 .combinations = !strings_match(without, "combinations"),
                                 .windows = !strings_match(without, "windows"),
                                 .changes = changes,
                                 .fuzzer_directories = &settings->corpus,
                                 .show_progress = show_progress};
}

/* The candidates that add to what the suite and the stored cases cover. */
static target_candidates_t choose_new_cases(const struct search_request *request,
                                            const struct earlier_cases *earlier,
                                            const struct search_result *search) {
  target_candidates_t candidates = {0};
  VEC_EACH (seed, &earlier->seeds)
    VEC_PUSH(&candidates, *seed);
  VEC_EACH (find, &search->finds)
    VEC_PUSH(&candidates, (struct target_candidate){find->target, &find->bytes, find->failure});
  targets_t targets = inventory_targets(request->inventory);
  VEC_EACH (item, &request->inventory->whole_runs)
    VEC_PUSH(&targets, item->own);
  target_candidates_t chosen = minimise_corpus(&(struct minimise_request){
      request->executors, request->sites.of[VARIANT_COVERAGE], request->suite_covered, &targets,
      &candidates, earlier->own_count, request->options.snapshots});
  VEC_FREE(&targets);
  VEC_FREE(&candidates);
  return chosen;
}

/* When a stage after the search must end. It gets one part in `share` of the time, or a second. */
static double deadline_of_stage(const struct search_options *options, double share) {
  return deadline_after(options->runs ? INFINITY : fmax(1, options->time_s / share), 1);
}

/* The search runs an unchanged input again if its baseline has a report, but it may have ended
 * before that target's turn. */
static void add_unexplored(const struct inventory *inventory, const struct search_result *search,
                           triage_requests_t *requests) {
  struct table explored = {0};
  VEC_EACH (stats, &search->targets)
    if (stats->seconds) table_add(&explored, stats->target->input->id);
  VEC_EACH (item, &inventory->items)
    if (inventory_is_representative(item) && item->own->baselines[MODE_SANITIZER].has_report &&
        !table_get(&explored, item->input->id))
      VEC_PUSH(requests,
               (struct triage_request){.candidate = {item->own, .bytes = &item->input->original}});
  table_free(&explored);
}

/* Runs under the sanitizers those of the new cases that the search had no budget for. */
static void sanitize_rest(const struct search_request *request, const target_candidates_t *chosen,
                          struct search_result *search) {
  struct table unsanitized = {0};
  VEC_EACH (find, &search->finds)
    if (find->unsanitized)
      table_add(&unsanitized, bytes_hash(&find->bytes, find->target->input->id));
  triage_requests_t requests = {0};
  add_unexplored(request->inventory, search, &requests);
  VEC_EACH (candidate, chosen)
    if (!candidate->failure.place &&
        table_get(&unsanitized, bytes_hash(candidate->bytes, candidate->target->input->id)))
      VEC_PUSH(&requests, (struct triage_request){.candidate = *candidate});
  faults_t *found = triage_each(request->triage, &requests,
                                deadline_of_stage(&request->options, LAST_SANITIZE_SHARE));
  for (size_t i = 0; i < requests.count; i++)
    faults_merge(&search->faults, found[i]);
  free(found);
  VEC_FREE(&requests);
  table_free(&unsanitized);
}

static void check_across_inputs(const struct search_request *request,
                                const target_candidates_t *chosen, struct search_result *search) {
  const struct search_options *options = &request->options;
  target_candidates_t cases = {0};
  VEC_EACH (candidate, chosen)
    VEC_PUSH(&cases, *candidate);
  VEC_EACH (seed, request->seeds)
    VEC_PUSH(&cases, *seed);
  double budget = options->runs ? (double)options->runs
                                : options->time_s * 1e9 * (double)request->executors->count /
                                      WORK_PER_SANITIZED_RUN;
  cross_check(
      &(struct cross_check_request){request->triage, request->inventory, &cases,
                                    CROSS_CHECK_BASE_RUNS + (uint64_t)(budget / CROSS_CHECK_SHARE),
                                    options->seed, deadline_of_stage(options, CROSS_CHECK_SHARE)},
      search);
  VEC_FREE(&cases);
}

/* Reports name the very input of a finding, also if it was a repeat. */
static void promote_inputs_with_fault(const struct inventory *inventory, const faults_t *faults) {
  VEC_EACH (fault, faults)
    VEC_EACH (item, &inventory->items)
      if (item->own == fault->target) inventory_promote(item);
}

/* A finding's id names a case that shows it now. An earlier case that had the id, and no longer
 * shows it, stays under another. So does the case of a fault that is mended, under its own, so that
 * the fault fails at once if it returns. */
static void keep_findings(const replayed_cases_t *replays, struct exploration *exploration) {
  VEC_EACH (fault, &exploration->faults) {
    const struct finding *finding = &fault->finding;
    if (doubt_is_misuse(fault->doubt)) continue;
    cases_add(&exploration->kept, fault_candidate(fault), finding->id, finding->kind);
    VEC_EACH (replay, replays) {
      struct stored_case *stored = replay->matched->stored;
      if (strcmp(stored->id, finding->id) == 0 && !replay->shows_its_finding &&
          !case_holds(stored, &finding->after, fault->failure))
        case_set_aside(stored);
    }
  }
}

static bool is_chosen(const target_candidates_t *chosen, const struct stored_case *stored) {
  VEC_EACH (candidate, chosen)
    if (candidate->bytes == &stored->bytes) return true;
  return false;
}

/* A stale case moves to an input with the same content, or to one with which it adds coverage. */
static void move_stale_cases(matched_cases_t *others, const target_candidates_t *chosen,
                             cases_t *kept) {
  VEC_EACH (matched, others) {
    const struct stored_case *stored = matched->stored;
    const struct target *target = matched->guess ? matched->guess->target : NULL;
    if (!target || !case_fits(stored, target->input) ||
        (matched->likeness != LIKENESS_SAME_CONTENT && !is_chosen(chosen, stored)))
      continue;
    cases_add_moved(kept, stored, target->input);
    matched->item = matched->guess;
  }
}

static void keep_new_cases(const target_candidates_t *chosen, const struct search_result *search,
                           cases_t *kept) {
  VEC_EACH (candidate, chosen)
    VEC_EACH (find, &search->finds)
      if (candidate->bytes == &find->bytes) cases_add(kept, *candidate, NULL, NULL);
}

static void keep_sample(const char *out, const struct search_result *search, strings_t *warnings) {
  target_candidates_t finds = {0};
  VEC_EACH (find, &search->finds)
    VEC_PUSH(&finds, (struct target_candidate){find->target, &find->bytes, find->failure});
  if (!corpus_sample_save(out, &finds))
    strings_addf(warnings, "cannot keep a sample of the corpus in %s, for the export: %s", out,
                 strerror(errno));
  VEC_FREE(&finds);
}

/* No case of the output directory is dropped. Those whose inputs are there get their names afresh,
 * so that they can follow the next edit too. */
static void keep_earlier_cases(struct run_context *context, const matched_cases_t *matches,
                               cases_t *kept) {
  VEC_EACH (matched, matches) {
    struct stored_case *stored = matched->stored;
    if (stored < context->stored.items + context->committed_count) continue;
    bool is_sure = matched->likeness >= LIKENESS_EDITED ||
                   (matched->likeness == LIKENESS_OTHER_TEST && !stored->finding);
    if (is_sure)
      cases_add_moved(kept, stored, matched->item->input);
    else
      cases_take(kept, stored);
  }
}

static void warn_of_no_verdict(size_t count, strings_t *warnings) {
  if (count)
    strings_addf(warnings,
                 "%zu fault%s of new calls had no verdict in time, and may be misuse or findings; "
                 "with --runs in place of --time, each gets one",
                 count, text_plural(count));
}

static struct search_result search_inputs(struct search_request *request) {
  sample_files_t samples = read_sample_files(request->root, request->inventory);
  request->samples = &samples;
  struct search_result result = search_run(request);
  request->samples = NULL;
  VEC_EACH (sample, &samples)
    bytes_free(sample);
  VEC_FREE(&samples);
  return result;
}

/* The steps after the search that may show more faults. An interrupt leaves out the longest. */
static void look_further(const struct search_request *request, const target_candidates_t *chosen,
                         bool in_haste, struct search_result *search) {
  phase_begin("checking the cases under the sanitizers", TOTAL_CHECK_PART);
  sanitize_rest(request, chosen, search);
  if (in_haste) return;
  phase_begin("trying the cases with other inputs", TOTAL_CHECK_PART);
  check_across_inputs(request, chosen, search);
  phase_begin("checking what the tests assert", TOTAL_CHECK_PART);
  relation_check(request, deadline_of_stage(&request->options, CROSS_CHECK_SHARE), search);
}

struct exploration explore(struct run_context *context, struct found_inputs *found,
                           const struct changes *changes, const struct base_comparison *comparison,
                           struct background *counting) {
  const struct inventory *inventory = &found->inventory;
  phase_begin("starting the search", TOTAL_SEARCH_PART);
  struct earlier_cases earlier = sort_out_stored(context, inventory);
  struct search_request request = {.options = search_options(context->settings, changes),
                                   .executors = &context->executors,
                                   .triage = &context->triage,
                                   .sites = context->sites,
                                   .root = context->settings->root,
                                   .inventory = inventory,
                                   .preparation = found->preparation,
                                   .suite_covered = &found->suite.covered,
                                   .seeds = &earlier.seeds,
                                   .recorded = &found->recorded,
                                   .comparer = comparison->comparer};
  struct exploration exploration = {.search = search_inputs(&request)};
  struct search_result *search = &exploration.search;
  if (request.options.runs && deadline_passed())
    strings_add(&exploration.warnings, "--total-time ended the search before --runs did");
  phase_end_in_full();
  puts("symtest: confirming findings and counting coverage");
  fflush(stdout);
  phase_begin("making inputs ready", TOTAL_CHECK_PART);
  found_inputs_complete(found);
  earlier_cases_free(&earlier); /* some of their inputs may have been skipped since */
  earlier = sort_out_stored(context, inventory);
  bool in_haste = process_signalled();
  process_ignore_interrupts();

  /* Earlier findings are triaged again whatever the budget, so that a short run cannot lose one. */
  phase_begin("replaying earlier findings", TOTAL_VERDICT_PART);
  replayed_cases_t replays = replay_cases(context, inventory, &earlier.findings, true);
  VEC_EACH (replay, &replays) {
    faults_merge(&exploration.faults, replay->faults);
    replay->faults = (faults_t){0};
  }
  phase_begin("choosing the cases to keep", TOTAL_VERDICT_PART);
  target_candidates_t chosen = choose_new_cases(&request, &earlier, search);
  phase_end();
  bool counts_now = context->executors.count > 1; /* one thread has findings to confirm first */
  if (counts_now) background_start(counting, context->executors.pool, 1);
  look_further(&request, &chosen, in_haste, search);
  faults_merge(&exploration.faults, search->faults);
  search->faults = (faults_t){0};
  phase_begin("telling slow runs from hangs", TOTAL_CHECK_PART);
  VEC_EACH (slow, &search->slow_candidates)
    slow->was_triaged |= in_haste;
  faults_merge(
      &exploration.faults,
      slow_candidates_triage(&context->triage, &search->slow_candidates, &exploration.faults));
  phase_begin("confirming findings", counts_now && !comparison->comparer ? 1 : TOTAL_VERDICT_PART);
  struct triage_options triage = context->triage;
  triage.verdicts_spent_s = search->verdict_seconds;
  warn_of_no_verdict(confirm_faults(&triage, &exploration.faults, true), &exploration.warnings);
  phase_end();
  promote_inputs_with_fault(inventory, &exploration.faults);

  keep_findings(&replays, &exploration);
  if (comparison->comparer) phase_begin("comparing with the base", 1);
  comparison_add_differences(comparison, search, &exploration.kept);
  if (!counts_now) background_start(counting, context->executors.pool, 1);
  move_stale_cases(&earlier.others, &chosen, &exploration.kept);
  keep_new_cases(&chosen, search, &exploration.kept);
  keep_sample(context->output.path, search, &exploration.warnings);
  warn_of_cases_not_run(&replays, &earlier.others, &exploration.warnings);
  keep_earlier_cases(context, &earlier.findings, &exploration.kept);
  keep_earlier_cases(context, &earlier.others, &exploration.kept);
  free(store_load(context->output.path, &exploration.kept)); /* its copies of committed cases */
  replayed_cases_free(&replays);
  VEC_FREE(&chosen);
  earlier_cases_free(&earlier);
  return exploration;
}
