/* What every task does with its candidates: run them, and believe only what a fresh process shows.
 */
#include "engine/search/task.h"

#include "engine/judge/loops.h"
#include "engine/search/prices.h"
#include "engine/search/recount.h"
#include "support/hash.h"
#include "support/process.h"

enum {
  TRIM_ABOVE_BYTES = 1024,
  TRIM_RUNS = 48,
  RECHECK_FAULT_ONE_IN = 256,
  SLOW_RETRY_FACTOR = 16,
};

bool task_has_room(const struct task *task) {
  return task->stats.runs < task->max_runs && task->work < task->max_work &&
         clock_seconds() < task->deadline && !process_interrupted();
}

void task_spend(struct task *task, enum chore chore, uint64_t work) {
  task->work += work;
  task->rations.left[chore] -= (int64_t)work;
}

void task_check(struct task *task, enum chore chore, const struct bytes *candidate, uint64_t cost,
                bool find_leaks) {
  const struct executor *executor = workspace_executor(task->workspace);
  uint64_t searches = executor_leak_searches(executor);
  verdict_check(task->workspace, task->input, candidate,
                find_leaks && rations_allow(&task->rations, CHORE_LEAKS), &task->suspects);
  task_spend(task, CHORE_LEAKS, (executor_leak_searches(executor) - searches) * PRICE_LEAK_CHECK);
  task_spend(task, chore, PRICE_CHECK + cost * PRICE_CHECKED_BRANCH);
}

void task_check_backlog(struct task *task) {
  for (size_t i = 0; i < task->backlog_count; i++)
    task_check(task, CHORE_CHECK, &task->backlog[i]->bytes, task->backlog[i]->cost,
               task->backlog[i]->promising);
}

static uint64_t price_of(const struct task *task, const struct run_result *result, size_t size) {
  if (result->outcome == OUTCOME_TOO_SLOW && result->cost) return result->cost * PRICE_SLOW_BRANCH;
  if (result->outcome > OUTCOME_FAULT) return PRICE_KILL;
  return price_of_run(task->input, result->cost) + size / 4;
}

/* Cuts pieces out of a large candidate for as long as it still reaches the site. */
static void trim(struct task *task, struct bytes *best, uint32_t site) {
  struct executor *executor = workspace_executor(task->workspace);
  struct candidates *one = xcalloc(1, sizeof *one);
  struct bytes shorter = {0};
  size_t runs = 0;
  for (size_t piece = best->size / 2; piece >= 16 && piece >= best->size / 16; piece /= 2) {
    for (size_t end = best->size;
         end >= piece && runs < TRIM_RUNS && clock_seconds() < task->deadline; end -= piece) {
      shorter.size = 0;
      bytes_append(&shorter, best->data, end - piece);
      bytes_append(&shorter, best->data + end, best->size - end);
      if (!input_fit(task->input, &shorter) || shorter.size != best->size - piece) continue;
      candidates_clear(one);
      candidates_add(one, &shorter, site);
      uint32_t forks =
          executor_run_all(executor, task->input, MODE_PLAIN, one, task->in_place, UINT64_MAX);
      task_spend(task, CHORE_TRIM,
                 forks * PRICE_FORK + 2 * PRICE_BATCH + price_of(task, one->results, shorter.size));
      runs++;
      if (!one->results->arrived || !outcome_is_normal(one->results->outcome)) continue;
      best->size = 0;
      bytes_append(best, shorter.data, shorter.size);
    }
  }
  bytes_free(&shorter);
  bytes_free(&one->bytes);
  free(one);
}

enum keeping { KEEP_IF_NEW, KEEP_ANYWAY, KEEP_RECOUNTED /* anyway, and it needs no recount */ };

/* Runs a candidate in a fresh process, and may keep it. The run's hits hold only if it was too
 * slow.
 */
static struct run verify(struct task *task, const struct bytes *candidate,
                         struct run_options options, enum keeping keeping);

static void keep_find(struct task *task, const struct bytes *candidate, const struct run *run,
                      bool unchecked) {
  struct find find = {
      bytes_copy(candidate->data, candidate->size), run->result.cost, {0}, unchecked, 0};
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

static struct run verify(struct task *task, const struct bytes *candidate,
                         struct run_options options, enum keeping keeping) {
  struct run run = executor_run(workspace_executor(task->workspace), task->input, MODE_PLAIN,
                                candidate, options);
  task->work += PRICE_FORK + price_of(task, &run.result, candidate->size);
  if (run.result.outcome == OUTCOME_TOO_SLOW) return run;
  struct novelty novelty = knowledge_add_hits(&task->knowledge, run.hits, run.hit_count);
  if (run.result.outcome == OUTCOME_FAULT)
    task_check(task, CHORE_FAULT, candidate, run.result.cost, false);
  if (!outcome_is_normal(run.result.outcome)) return run;
  if (keeping == KEEP_IF_NEW && !novelty.directions && !novelty.counts) return run;
  bool deserves_check =
      novelty.directions || (novelty.counts && run.result.cost < CHECK_BELOW_COST);
  bool checks_now = deserves_check && rations_allow(&task->rations, CHORE_CHECK);
  keep_find(task, candidate, &run, !checks_now);
  if (task->recounts && keeping != KEEP_RECOUNTED) recount_one(task, candidate);
  if (checks_now) task_check(task, CHORE_CHECK, candidate, run.result.cost, novelty.directions);
  if (keeping == KEEP_IF_NEW && novelty.directions && candidate->size > TRIM_ABOVE_BYTES &&
      rations_allow(&task->rations, CHORE_TRIM))
    put_trimmed_first(task, novelty.first_site);
  return run;
}

static void retry_slow(struct task *task, const struct bytes *candidate, struct run_result result) {
  struct run run = {.result = result};
  struct run_options wider = {.flags = BATCH_LIST_HOT,
                              .cost_limit =
                                  SLOW_RETRY_FACTOR * executor_cost_limit(task->input, MODE_PLAIN),
                              .cpu_limit_ms = 1000};
  uint64_t before = task->work;
  if (result.outcome == OUTCOME_TOO_SLOW) run = verify(task, candidate, wider, KEEP_IF_NEW);
  task->rations.left[CHORE_SLOW] -= (int64_t)(task->work - before);
  if (run.result.outcome == OUTCOME_TOO_SLOW || run.result.outcome == OUTCOME_TOO_BIG)
    VEC_PUSH(&task->overruns,
             (struct overrun){task->input, bytes_copy(candidate->data, candidate->size),
                              loops_key(task->workspace, &run)});
}

static void look_into(struct task *task, const struct bytes *candidate, struct run_result result) {
  if (result.outcome == OUTCOME_FAULT) {
    uint64_t key = hash_number((uint64_t)result.fault_key << 8 | result.status, task->input->id);
    if (knowledge_first_time(&task->knowledge, key) || result.novel ||
        rng_one_in(&task->rng, RECHECK_FAULT_ONE_IN))
      verify(task, candidate, (struct run_options){0}, KEEP_IF_NEW);
  } else if (result.outcome == OUTCOME_TOO_BIG ||
             (result.outcome == OUTCOME_TOO_SLOW && rations_allow(&task->rations, CHORE_SLOW))) {
    retry_slow(task, candidate, result);
  } else if (result.novel) {
    verify(task, candidate, (struct run_options){0}, KEEP_IF_NEW);
  }
}

static void keep_recounted(struct task *task, const struct bytes *candidate, uint32_t gain) {
  size_t count = task->finds.count;
  verify(task, candidate, (struct run_options){0}, KEEP_RECOUNTED);
  if (task->finds.count > count) task->finds.items[count].recount_gain = gain;
}

void task_run_candidates(struct task *task, struct candidates *candidates) {
  struct executor *executor = workspace_executor(task->workspace);
  executor_set_seen(executor, task->knowledge.seen, task->knowledge.site_count);
  uint32_t forks = executor_run_all(executor, task->input, MODE_PLAIN, candidates, task->in_place,
                                    task->max_work / PRICE_BRANCH);
  task->forks += forks;
  task->stats.runs += candidates->count;
  task->work += PRICE_BATCH + forks * PRICE_FORK;
  for (uint32_t i = 0; i < candidates->count; i++) {
    struct bytes candidate = candidates_at(candidates, i);
    task->work += price_of(task, &candidates->results[i], candidate.size);
    if (clock_seconds() < task->deadline + 1) look_into(task, &candidate, candidates->results[i]);
  }
  if (task->recounts && rations_allow(&task->rations, CHORE_RECOUNT) &&
      clock_seconds() < task->deadline)
    recount_all(task, candidates, keep_recounted);
}

void task_keep(struct task *task, const struct bytes *candidate) {
  verify(task, candidate, (struct run_options){0}, KEEP_ANYWAY);
}

void task_free_results(struct task *task) {
  VEC_EACH (find, &task->finds) {
    bytes_free(&find->bytes);
    VEC_FREE(&find->hits);
  }
  VEC_EACH (step, &task->steps)
    bytes_free(step);
  VEC_EACH (overrun, &task->overruns)
    bytes_free(&overrun->bytes);
  VEC_FREE(&task->finds);
  VEC_FREE(&task->steps);
  VEC_FREE(&task->overruns);
  VEC_FREE(&task->new_tokens);
  VEC_FREE(&task->resisted);
  VEC_FREE(&task->losses);
  VEC_FREE(&task->fields);
}
