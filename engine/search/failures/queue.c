#include "engine/search/failures/queue.h"

#include "engine/search/waiting.h"
#include "engine/triage/failures/examine.h"

#include <math.h>
#include <sys/param.h>

struct failure_queue {
  const struct corpus *corpus;
  size_t entries_seen;
  struct waiting turns[TURN_COUNT];
  struct feedback feedback;
  struct rng rng;
  bool snapshots, is_timed;
  double allowance, spent, spent_at_fault; /* work */
  size_t under_way;
  struct table reactions; /* for a call, its reaction plus 1 */
  struct failure_stats stats;
  VEC(struct search_find) finds;
  faults_t faults;
};

static void add_program(struct failure_queue *queue, struct target *target,
                        const struct bytes *bytes) {
  waiting_add(&queue->turns[TURN_FOR_COVERAGE], target, bytes);
}

static void add_whole_runs(struct failure_queue *queue, const struct search_request *request) {
  const struct search_options *options = &request->options;
  size_t number = 0;
  VEC_EACH (item, &request->inventory->whole_runs) {
    const struct invocation *invocation = item->input->invocation;
    if (!invocation->api && !invocation->skip_reason &&
        number++ % options->shards == options->shard - 1)
      add_program(queue, item->own, &item->input->original);
  }
}

struct failure_queue *failure_queue_create(const struct search_request *request,
                                           const struct corpus *corpus) {
  const struct search_options *options = &request->options;
  if (!options->failures) return NULL;
  struct failure_queue *queue = xcalloc(1, sizeof *queue);
  double whole = options->runs
                     ? fmax((double)options->runs * WORK_PER_BUDGETED_RUN, FAILURE_LEAST_WORK)
                     : options->time_s * 1e9 * (double)request->executors->count;
  *queue = (struct failure_queue){
      corpus,
      corpus->all.count,
      .feedback = feedback_create(sites_count(request->sites.of[VARIANT_COVERAGE])),
      .rng = {options->seed},
      .snapshots = options->snapshots,
      .is_timed = !options->runs,
      .allowance = whole / FAILURE_SHARE};
  for (size_t i = 0; i < MIN(request->suite_covered->size, queue->feedback.site_count); i++)
    queue->feedback.seen[i] = request->suite_covered->data[i] ? SEEN_NORMAL : 0;
  VEC_EACH (own, &corpus->queues)
    add_program(queue, own->target, &own->target->input->original);
  add_whole_runs(queue, request);
  return queue;
}

void failure_queue_add_target(struct failure_queue *queue, struct target *target) {
  if (queue) add_program(queue, target, &target->input->original);
}

static void add_new_entries(struct failure_queue *queue) {
  for (; queue->entries_seen < queue->corpus->all.count; queue->entries_seen++) {
    const struct entry *entry = queue->corpus->all.items[queue->entries_seen];
    if (entry->promising && !entry->is_partial &&
        entry->cost <= executor_cost_limit(entry->target, MODE_PLAIN) / FAILURE_SLOW_ENTRY_PART &&
        entry != corpus_queue_of(queue->corpus, entry->target)->entries.items[0])
      add_program(queue, entry->target, &entry->bytes);
  }
}

/* Failures that may reach new code always have their turn. The others get less of the share once
 * they have found no new fault for a while. */
static size_t turns_allowed(const struct failure_queue *queue, double earned) {
  if (!queue->is_timed || queue->spent < queue->spent_at_fault + FAILURE_BARREN_WORK)
    return queue->spent < earned * FAILURE_THOROUGH_PART ? TURN_COUNT : TURN_THOROUGH;
  if (queue->spent < earned * FAILURE_BARREN_PART) return TURN_COUNT;
  return queue->spent < 2 * earned * FAILURE_BARREN_PART ? TURN_THOROUGH : TURN_FOR_COVERAGE + 1;
}

bool failure_queue_plan(struct failure_queue *queue, struct task *task, double progress) {
  if (!queue) return false;
  double earned =
      queue->allowance * (FAILURE_EARLY_PART + (1 - FAILURE_EARLY_PART) * fmin(progress, 1));
  if (queue->is_timed)
    earned = fmin(earned, queue->allowance * FAILURE_PACE * (progress - OPENING_PART));
  /* One task at a time sees all that has been tried, and leaves the other threads to the search. */
  if (queue->spent >= earned || queue->under_way * FAILURE_SHARE >= task->context->executors->count)
    return false;
  add_new_entries(queue);
  struct failure_work *work = &task->failures;
  size_t turns = turns_allowed(queue, earned);
  while (work->turn < turns &&
         !(work->program_count = waiting_take(&queue->turns[work->turn], &task->target,
                                              work->programs, COUNT_OF(work->programs))))
    work->turn++;
  if (!work->program_count) return false;
  task->kind = TASK_FAIL;
  task->rng = (struct rng){rng_next(&queue->rng)};
  task->max_work = (uint64_t)(FAILURE_WORK_FACTOR * TASK_WORK);
  task->in_place = queue->snapshots && !task->target->from_start;
  work->feedback = feedback_create(queue->feedback.site_count);
  feedback_copy(&work->feedback, &queue->feedback);
  queue->under_way++;
  return true;
}

/* A call seems to be ignored in a program that takes its error path anyway, so any other reaction
 * there takes the place of that one. */
static void count_reactions(struct failure_queue *queue, struct failure_work *work) {
  struct policy *policy = &queue->stats.policy;
  VEC_EACH (seen, &work->reactions) {
    uint64_t *known = table_at(&queue->reactions, seen->call),
             *calls = policy->calls[seen->resource];
    policy->catches_bad_alloc |= seen->is_new && seen->reaction == REACTION_RETURNS;
    if (*known && *known - 1 <= seen->reaction) continue;
    if (*known) calls[*known - 1]--;
    calls[seen->reaction]++;
    *known = seen->reaction + 1;
  }
  VEC_FREE(&work->reactions);
}

void failure_queue_merge(struct failure_queue *queue, struct task *task, double work,
                         double seconds) {
  struct failure_work *done = &task->failures;
  queue->under_way--;
  queue->spent += work;
  queue->stats.runs += done->runs;
  queue->stats.seconds += seconds;
  /* They go to the back, so that one slow program does not hold up the rest. */
  for (size_t i = 0; i < done->program_count; i++) {
    size_t turn = done->turn + (i < done->finished);
    if (done->programs[i] && turn < TURN_COUNT)
      waiting_add(&queue->turns[turn], task->target, done->programs[i]);
  }
  feedback_merge(&queue->feedback, &done->feedback);
  feedback_free(&done->feedback);
  count_reactions(queue, done);
  VEC_EACH (find, &done->finds)
    VEC_PUSH(&queue->finds,
             (struct search_find){task->target, find->bytes, .failure = find->failure});
  VEC_FREE(&done->finds);
  if (faults_merge(&queue->faults, task->faults)) queue->spent_at_fault = queue->spent;
}

void failure_queue_finish(struct failure_queue *queue, struct search_result *result) {
  if (!queue) return;
  result->failures = queue->stats;
  VEC_EACH (find, &queue->finds)
    VEC_PUSH(&result->finds, *find);
  failure_faults_select(&queue->faults, &queue->stats.policy);
  faults_merge(&result->faults, queue->faults);
  for (size_t turn = 0; turn < COUNT_OF(queue->turns); turn++)
    VEC_FREE(&queue->turns[turn].programs);
  VEC_FREE(&queue->finds);
  feedback_free(&queue->feedback);
  table_free(&queue->reactions);
  free(queue);
}
