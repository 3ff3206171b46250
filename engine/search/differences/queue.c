#include "engine/search/differences/queue.h"

#include "engine/search/differences/lane.h"
#include "support/hash.h"

#include <math.h>

struct compare_queue {
  const struct comparer *comparer;
  const struct corpus *corpus;
  size_t entries_seen;
  struct lane lanes[LANE_COUNT];
  VEC(struct bytes *) owned;
  VEC(struct observers) observers; /* for each vocabulary */
  tokens_t tokens;
  struct table noise, smallest, lost;
  struct table faults; /* for the hash of an id, how many of its programs have come */
  suspects_t suspects;
  hunk_set_t open; /* the hunks that need more suspects */
  struct rng rng;
  double allowance, spent; /* work */
  uint64_t runs;
  hunk_set_t reached;
};

static bool can_compare(const struct compare_queue *queue, const struct target *target) {
  return comparer_twin(queue->comparer, target) && !table_get(&queue->lost, target->input->id);
}

static const struct bytes *own(struct compare_queue *queue, struct bytes bytes) {
  VEC_PUSH(&queue->owned, xmemdup(&bytes, sizeof bytes));
  return queue->owned.items[queue->owned.count - 1];
}

static void add_program(struct compare_queue *queue, struct target *target,
                        const struct bytes *bytes, bool is_near) {
  struct lane *lane = &queue->lanes[lane_of(target)];
  if (can_compare(queue, target)) waiting_add(is_near ? &lane->near : &lane->far, target, bytes);
}

static void add_first_programs(struct compare_queue *queue, const struct search_request *request,
                               const struct task_context *context) {
  const struct search_options *options = &request->options;
  size_t number = 0;
  VEC_EACH (item, &request->inventory->whole_runs)
    if (!item->input->invocation->api && number++ % options->shards == options->shard - 1)
      add_program(queue, item->own, &item->input->original, true);
  VEC_EACH (seed, request->seeds)
    if (!seed->failure.place) add_program(queue, seed->target, seed->bytes, true);
  VEC_EACH (vocabulary, &context->vocabularies)
    VEC_EACH (own_queue, &queue->corpus->queues)
      if (own_queue->target->input->kind->is_sequence &&
          own_queue->target->input->invocation->api == vocabulary->api)
        VEC_EACH (sequence, &vocabulary->test_sequences)
          add_program(queue, own_queue->target, &sequence->bytes, true);
}

struct compare_queue *compare_queue_create(const struct search_request *request,
                                           const struct task_context *context,
                                           const struct corpus *corpus) {
  const struct search_options *options = &request->options;
  const struct comparer *comparer = request->comparer;
  if (!comparer) return NULL;
  struct compare_queue *queue = xcalloc(1, sizeof *queue);
  double whole = options->runs
                     ? fmax((double)options->runs * WORK_PER_BUDGETED_RUN, COMPARE_LEAST_WORK)
                     : options->time_s * 1e9 * (double)request->executors->count;
  *queue = (struct compare_queue){comparer,
                                  corpus,
                                  .tokens = tokens_of_literals(&comparer->base->literals),
                                  .open = hunks_all(&comparer->hunks) | 1,
                                  .rng = {options->seed},
                                  .allowance = whole / COMPARE_SHARE};
  for (int lane = 0; lane < LANE_COUNT; lane++)
    queue->lanes[lane].feedback = feedback_create(comparer->hunks.site_count);
  VEC_EACH (vocabulary, &context->vocabularies)
    VEC_PUSH(&queue->observers, observers_list(vocabulary));
  add_first_programs(queue, request, context);
  return queue;
}

static void add_new_entries(struct compare_queue *queue) {
  for (; queue->entries_seen < queue->corpus->all.count; queue->entries_seen++) {
    const struct entry *entry = queue->corpus->all.items[queue->entries_seen];
    if (!can_compare(queue, entry->target)) continue;
    add_program(queue, entry->target, &entry->bytes, entry->proximity == PROXIMITY_FUNCTION);
    lane_add_parent(&queue->lanes[lane_of(entry->target)],
                    (struct parent_program){entry->target, &entry->bytes,
                                            (double)(entry->cost + entry->bytes.size)},
                    &queue->rng);
  }
}

/* From the lane that has had least for its weight, of those that have any. */
static bool take_in_turn(struct compare_queue *queue, struct task *task) {
  static const double weights[LANE_COUNT] = {COMPARE_CALLS_WEIGHT, COMPARE_INPUTS_WEIGHT, 1};
  bool is_empty[LANE_COUNT] = {0};
  for (int tries = 0; tries < LANE_COUNT; tries++) {
    int next = -1;
    for (int lane = 0; lane < LANE_COUNT; lane++)
      if (!is_empty[lane] && (next < 0 || queue->lanes[lane].spent / weights[lane] <
                                              queue->lanes[next].spent / weights[next]))
        next = lane;
    if (lane_take(&queue->lanes[next], task, queue->open)) return true;
    is_empty[next] = true;
  }
  return false;
}

/* The work is paced, and leaves some for the solver's last answers. */
static bool take_programs(struct compare_queue *queue, struct task *task, double progress) {
  double earned = queue->allowance * (COMPARE_EARLY_PART + COMPARE_PACED_PART * fmin(progress, 1));
  if (queue->spent < earned) return take_in_turn(queue, task);
  return progress >= 1 && (lane_take_answers(&queue->lanes[LANE_CALLS], task) ||
                           lane_take_answers(&queue->lanes[LANE_INPUTS], task));
}

bool compare_queue_plan(struct compare_queue *queue, struct task *task, double progress) {
  if (!queue || queue->spent >= queue->allowance) return false;
  add_new_entries(queue);
  struct compare_work *work = &task->comparison;
  task->rng = (struct rng){rng_next(&queue->rng)};
  if (!take_programs(queue, task, progress)) return false;
  task->kind = TASK_COMPARE;
  task->max_work = (uint64_t)(COMPARE_WORK_FACTOR * TASK_WORK);
  task->in_place = queue->comparer->snapshots && !task->target->from_start;
  work->is_lost = !can_compare(queue, task->target);
  work->comparer = queue->comparer;
  work->tokens = &queue->tokens;
  VEC_EACH (observers, &queue->observers)
    if (lane_of(task->target) == LANE_CALLS &&
        observers->vocabulary->api == task->target->input->invocation->api)
      work->observers = observers;
  const struct feedback *feedback = &queue->lanes[lane_of(task->target)].feedback;
  work->feedback = feedback_create(feedback->site_count);
  feedback_copy(&work->feedback, feedback);
  work->noise = table_copy(&queue->noise);
  work->smallest = table_copy(&queue->smallest);
  return true;
}

static void add_reaching(struct compare_queue *queue, struct target *target,
                         struct reaching_program *program) {
  struct parent_program parent = {target, own(queue, program->bytes),
                                  (double)(program->cost + program->bytes.size)};
  VEC_EACH (site, &program->markers)
    if (lane_of(target) != LANE_TESTS)
      lane_add_reaching(&queue->lanes[lane_of(target)], parent, *site,
                        hunks_of_site(&queue->comparer->hunks, *site), &queue->rng);
  VEC_FREE(&program->markers);
}

/* A first suspect is seldom the plainest, and may yet turn out to be noise. */
static void add_suspect(struct compare_queue *queue, struct suspect suspect) {
  *table_at(&queue->smallest, suspect_key(&suspect)) = suspect.bytes.size + 1;
  VEC_PUSH(&queue->suspects, suspect);
  size_t alike = 0;
  VEC_EACH (other, &queue->suspects)
    alike += other->hunks == suspect.hunks;
  if (alike >= COMPARE_ENOUGH_SUSPECTS && __builtin_popcountll(suspect.hunks) == 1)
    queue->open &= ~suspect.hunks;
}

void compare_queue_merge(struct compare_queue *queue, struct task *task, double work) {
  struct compare_work *done = &task->comparison;
  struct lane *lane = &queue->lanes[lane_of(task->target)];
  work = fmax(work, WORK_PER_BATCH);
  queue->spent += work;
  lane->spent += work;
  if (done->mutates) lane->spent_on_mutants += work;
  queue->runs += done->runs;
  queue->reached |= done->reached;
  if (done->is_lost) table_add(&queue->lost, task->target->input->id);
  for (size_t i = done->finished; !done->mutates && i < done->program_count; i++)
    add_program(queue, task->target, done->programs[i], true);
  VEC_EACH (program, &done->reaching)
    add_reaching(queue, task->target, program);
  VEC_EACH (suspect, &done->suspects)
    add_suspect(queue, *suspect);
  VEC_EACH (key, &done->noisy)
    ++*table_at(&queue->noise, *key);
  feedback_merge(&lane->feedback, &done->feedback);
  feedback_free(&done->feedback);
  table_free(&done->noise);
  table_free(&done->smallest);
  VEC_FREE(&done->reaching);
  VEC_FREE(&done->suspects);
  VEC_FREE(&done->noisy);
}

void compare_queue_take_answers(struct compare_queue *queue, struct task *task) {
  VEC_EACH (answer, &task->boundary_answers)
    waiting_add(&queue->lanes[lane_of(task->target)].answers, task->target, own(queue, *answer));
  VEC_FREE(&task->boundary_answers);
  /* A run that crashes is no entry of the corpus. */
  VEC_EACH (fault, &task->faults) {
    const struct bytes *bytes = &fault->finding.after;
    if (queue && can_compare(queue, fault->target) &&
        ++*table_at(&queue->faults, hash_text(fault->finding.id, 0)) <= COMPARE_FAULT_PROGRAMS)
      waiting_add(&queue->lanes[lane_of(fault->target)].answers, fault->target,
                  own(queue, bytes_copy(bytes->data, bytes->size)));
  }
}

void compare_queue_finish(struct compare_queue *queue, struct search_result *result) {
  if (!queue) return;
  result->suspects = queue->suspects;
  result->compared_runs = queue->runs;
  result->compared_hunks = queue->reached;
  VEC_EACH (bytes, &queue->owned) {
    bytes_free(*bytes);
    free(*bytes);
  }
  VEC_EACH (observers, &queue->observers)
    observers_free(observers);
  for (int lane = 0; lane < LANE_COUNT; lane++)
    lane_free(&queue->lanes[lane]);
  VEC_FREE(&queue->owned);
  VEC_FREE(&queue->observers);
  VEC_FREE(&queue->tokens);
  table_free(&queue->noise);
  table_free(&queue->smallest);
  table_free(&queue->lost);
  table_free(&queue->faults);
  free(queue);
}
