#include "engine/search/evaluate.h"

#include "engine/search/recount.h"
#include "engine/search/trim.h"
#include "engine/triage/calls/pending.h"
#include "engine/triage/find_loop.h"
#include "engine/triage/properties/breaches.h"
#include "support/hash.h"
#include "support/process.h"

/* `is_clean` is null, or as for pending_faults. */
static void sanitize(struct task *task, enum budget budget, const struct bytes *candidate,
                     uint64_t cost, bool find_leaks, bool *is_clean) {
  const struct executor *executor = task_executor(task);
  const struct triage_options *triage = task->context->triage;
  uint64_t searches = executor_leak_searches(executor), before = task_meter(task);
  find_leaks &= budgets_allow(&task->budgets, BUDGET_LEAKS);
  faults_append(&task->faults,
                is_clean ? pending_faults(triage, task->target, candidate, find_leaks, is_clean)
                         : triage_candidate(triage, task->target, candidate, find_leaks));
  uint64_t work = WORK_PER_SANITIZED_RUN + cost * WORK_PER_SANITIZED_BRANCH;
  searches = executor_leak_searches(executor) - searches;
  task->work += work + searches * WORK_PER_LEAK_SEARCH;
  /* What a run takes beyond its estimate is put down to its search for leaks, if it had one. */
  int64_t spent = (int64_t)(task_meter(task) - before);
  int64_t on_leaks = searches && spent > (int64_t)work ? spent - (int64_t)work : 0;
  task->budgets.left[BUDGET_LEAKS] -= on_leaks;
  task->budgets.left[budget] -= spent - on_leaks;
}

void evaluate_sanitized(struct task *task, enum budget budget, const struct bytes *candidate,
                        uint64_t cost, bool find_leaks) {
  sanitize(task, budget, candidate, cost, find_leaks, NULL);
}

void evaluate_backlog(struct task *task) {
  for (size_t i = 0; i < task->backlog_count; i++)
    evaluate_sanitized(task, BUDGET_SANITIZE, &task->backlog[i]->bytes, task->backlog[i]->cost,
                       task->backlog[i]->promising);
}

enum keeping {
  KEEP_IF_NEW,
  KEEP_ANYWAY,
  KEEP_RECOUNTED /* anyway, and the recount has run it already */
};

/* Runs a candidate in a fork, and may make it a find. Later runs overwrite the hits of the run that
 * it returns, unless that was too slow. */
static struct run verify(struct task *task, const struct bytes *candidate,
                         struct run_options options, enum keeping keeping);

static uint32_t first_difference(const struct bytes *a, const struct bytes *b) {
  uint32_t at = 0;
  while (at < a->size && at < b->size && a->data[at] == b->data[at])
    at++;
  return at;
}

static void keep_find(struct task *task, const struct bytes *candidate, const struct run *run,
                      bool unsanitized) {
  struct find find = {bytes_copy(candidate->data, candidate->size), run->result.cost,
                      .unsanitized = unsanitized};
  if (task->basis) find.changed_at = first_difference(candidate, task->basis);
  VEC_RESERVE(&find.hits, run->hit_count + 1);
  find.hits.count = run->hit_count;
  if (run->hit_count) memcpy(find.hits.items, run->hits, run->hit_count * sizeof *run->hits);
  VEC_PUSH(&task->finds, find);
}

/* Adds a short form of the last find before it, so that the long one stays only if it has more. */
static void put_trimmed_first(struct task *task, uint32_t site) {
  struct find whole = task->finds.items[--task->finds.count];
  struct bytes trimmed = bytes_copy(whole.bytes.data, whole.bytes.size);
  trim(task, &trimmed, site);
  if (trimmed.size < whole.bytes.size) verify(task, &trimmed, (struct run_options){0}, KEEP_ANYWAY);
  VEC_PUSH(&task->finds, whole);
  bytes_free(&trimmed);
}

/* The first site that no normal run has passed before this one, or SITE_UNKNOWN. */
static uint32_t first_new_site(const struct task *task, const struct run *run) {
  for (uint32_t i = 0; outcome_is_normal(run->result.outcome) && i < run->hit_count; i++) {
    uint32_t site = run->hits[i].site;
    if (site < task->feedback.site_count && !(task->feedback.seen[site] & SEEN_NORMAL)) return site;
  }
  return SITE_UNKNOWN;
}

/* A sequence that misuses memory may well end normally. If its directions were marked as seen, no
 * clean one would be kept for them, so that happens only after several have failed at the new
 * site. Returns whether this one is clean; `run` stays valid. */
static bool screen_sequence(struct task *task, const struct bytes *candidate, struct run *run,
                            uint32_t site) {
  struct hit *hits = xmemdup(run->hits, run->hit_count * sizeof *hits);
  free(task_buffers(task)->hits);
  run->hits = task_buffers(task)->hits = hits;
  bool is_clean = false;
  sanitize(task, BUDGET_SANITIZE, candidate, run->result.cost, true, &is_clean);
  if (is_clean || site == SITE_UNKNOWN) return is_clean;
  if (!feedback_has_try(&task->feedback, site, SEQUENCE_UNCLEAN_TRIES))
    feedback_add_hits(&task->feedback, run->hits, run->hit_count);
  return false;
}

static struct run run_again(struct task *task, const struct bytes *candidate,
                            struct run_options options) {
  struct run run = executor_run(task_executor(task), task->target, MODE_PLAIN, candidate, options);
  task->work += (options.flags & BATCH_IN_PLACE ? WORK_PER_BATCH : WORK_PER_FORK) +
                task_work_of_result(task, &run.result, candidate->size);
  return run;
}

static struct run judge_run(struct task *task, const struct bytes *candidate, struct run run,
                            enum keeping keeping) {
  if (run.result.outcome == OUTCOME_TOO_SLOW) return run;
  bool is_sequence = task->target->input->kind->is_sequence;
  uint32_t new_site = is_sequence ? first_new_site(task, &run) : SITE_UNKNOWN;
  bool is_screened = new_site != SITE_UNKNOWN || (is_sequence && keeping != KEEP_IF_NEW);
  if (is_screened && !screen_sequence(task, candidate, &run, new_site)) return run;
  struct novelty novelty = feedback_add_hits(&task->feedback, run.hits, run.hit_count);
  if (run.result.outcome == OUTCOME_FAULT)
    evaluate_sanitized(task, BUDGET_FAULT, candidate, run.result.cost, false);
  if (!outcome_is_normal(run.result.outcome)) return run;
  if (keeping == KEEP_IF_NEW && !novelty.directions && !novelty.counts) return run;
  bool deserves_check =
      novelty.directions || (novelty.counts && run.result.cost < SANITIZE_BELOW_COST);
  bool checks_now =
      !is_screened && deserves_check && budgets_allow(&task->budgets, BUDGET_SANITIZE);
  keep_find(task, candidate, &run, !checks_now && !is_screened);
  if (task->recounts && keeping != KEEP_RECOUNTED && novelty.directions)
    recount_one(task, candidate);
  if (checks_now)
    evaluate_sanitized(task, BUDGET_SANITIZE, candidate, run.result.cost, novelty.directions);
  if (keeping == KEEP_IF_NEW && novelty.directions && trim_is_worthwhile(task, candidate) &&
      budgets_allow(&task->budgets, BUDGET_TRIM))
    put_trimmed_first(task, novelty.first_site);
  return run;
}

static struct run verify(struct task *task, const struct bytes *candidate,
                         struct run_options options, enum keeping keeping) {
  return judge_run(task, candidate, run_again(task, candidate, options), keeping);
}

/* A fork costs as much as thirty runs in place. A second run in place comes after other runs than
 * the first did, so if both pass as many branches, nothing that those left behind has played a
 * part. */
static void verify_novel(struct task *task, const struct bytes *candidate,
                         struct run_result first) {
  if (task->in_place && outcome_is_normal(first.outcome) &&
      !task->target->input->kind->is_sequence) {
    struct run run = run_again(task, candidate, (struct run_options){.flags = BATCH_IN_PLACE});
    if (run.result.outcome == first.outcome && run.result.cost == first.cost) {
      judge_run(task, candidate, run, KEEP_IF_NEW);
      return;
    }
  }
  verify(task, candidate, (struct run_options){0}, KEEP_IF_NEW);
}

void evaluate_slow(struct task *task, const struct bytes *candidate, struct run_result result) {
  struct run run = {.result = result};
  struct run_options wider = {.flags = BATCH_LIST_HOT,
                              .cost_limit =
                                  SLOW_RETRY_FACTOR * executor_cost_limit(task->target, MODE_PLAIN),
                              .cpu_limit_ms = SLOW_RETRY_CPU_MS};
  uint64_t before = task_meter(task);
  if (result.outcome == OUTCOME_TOO_SLOW) run = verify(task, candidate, wider, KEEP_IF_NEW);
  task_charge(task, BUDGET_SLOW, before);
  if (run.result.outcome == OUTCOME_TOO_SLOW || run.result.outcome == OUTCOME_TOO_BIG)
    VEC_PUSH(&task->slow_candidates,
             (struct slow_candidate){task->target, bytes_copy(candidate->data, candidate->size),
                                     .loop = hangs_loop_key(task->context->triage, &run)});
}

/* A run that is too slow in a fork leaves no coverage, so its like would look novel for ever. */
static void verify_fault(struct task *task, const struct bytes *candidate,
                         struct run_result first) {
  uint64_t key =
      hash_number((uint64_t)first.fault_key << 8 | first.status, task->target->input->id);
  uint64_t is_slow = hash_number(OUTCOME_TOO_SLOW, key);
  bool is_due = feedback_first_time(&task->feedback, key) ||
                (first.novel && !feedback_knows(&task->feedback, is_slow)) ||
                rng_one_in(&task->rng, RECHECK_FAULT_ONE_IN);
  if (is_due && verify(task, candidate, (struct run_options){0}, KEEP_IF_NEW).result.outcome ==
                    OUTCOME_TOO_SLOW)
    feedback_first_time(&task->feedback, is_slow);
}

static void follow_up(struct task *task, const struct bytes *candidate, struct run_result result) {
  if (result.breach &&
      feedback_first_time(&task->feedback, breach_shape(task->target, candidate, result)))
    breaches_add(task->context->triage, task->target, candidate, result, &task->faults);
  if (result.outcome == OUTCOME_FAULT) {
    verify_fault(task, candidate, result);
  } else if (task->target->input->kind->is_sequence && !outcome_is_normal(result.outcome)) {
    return; /* the time and memory that made-up arguments ask for are no fault of the library's */
  } else if (result.outcome == OUTCOME_TOO_BIG ||
             (result.outcome == OUTCOME_TOO_SLOW && budgets_allow(&task->budgets, BUDGET_SLOW))) {
    evaluate_slow(task, candidate, result);
  } else if (result.novel) {
    verify_novel(task, candidate, result);
  }
}

static void keep_recounted(struct task *task, const struct bytes *candidate, uint32_t gain) {
  size_t count = task->finds.count;
  verify(task, candidate, (struct run_options){0}, KEEP_RECOUNTED);
  if (task->finds.count > count) task->finds.items[count].recount_gain = gain;
}

void evaluate_batch(struct task *task, struct candidates *candidates) {
  struct executor *executor = task_executor(task);
  executor_set_seen(executor, task->feedback.seen, task->feedback.site_count);
  uint32_t forks = executor_run_all(executor, task->target, MODE_PLAIN, candidates, task->in_place,
                                    task->max_work / WORK_PER_BRANCH);
  task->forks += forks;
  task->stats.runs += candidates->count;
  task->work += WORK_PER_BATCH + forks * WORK_PER_FORK;
  for (uint32_t i = 0; i < candidates->count; i++) {
    struct bytes candidate = candidates_at(candidates, i);
    task->work += task_work_of_result(task, &candidates->results[i], candidate.size);
    if (clock_seconds() < task->deadline + 1) follow_up(task, &candidate, candidates->results[i]);
  }
  if (task->recounts && budgets_allow(&task->budgets, BUDGET_RECOUNT) &&
      clock_seconds() < task->deadline)
    recount_all(task, candidates, keep_recounted);
}

void evaluate_and_keep(struct task *task, const struct bytes *candidate) {
  verify(task, candidate, (struct run_options){0}, KEEP_ANYWAY);
}
