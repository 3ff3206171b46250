#include "engine/search/differences/queue.h"

#include "engine/execute/whole_runs.h"
#include "engine/search/waiting.h"

#include <math.h>
#include <sys/param.h>

struct parent_program {
  struct target *target;
  const struct bytes *bytes;
  double work;
};

/* Some of the programs that pass one marker. */
struct marker {
  hunk_set_t hunks;
  struct parent_program programs[COMPARE_MARKER_PROGRAMS];
  size_t met; /* how many have been offered */
};

struct compare_queue {
  const struct comparer *comparer;
  const struct corpus *corpus;
  size_t entries_seen;
  struct waiting near, far;
  VEC(struct marker) markers;
  struct table marker_of; /* for a site, an index plus 1 */
  VEC(struct bytes *) owned;
  VEC(struct observers) observers; /* for each vocabulary */
  tokens_t tokens;
  struct feedback feedback;
  struct table noise, smallest, lost;
  suspects_t suspects;
  hunk_set_t explained; /* the hunks that a suspect reaches alone */
  struct rng rng;
  double allowance, spent; /* work */
  size_t under_way;
  uint64_t runs;
};

static bool can_compare(const struct compare_queue *queue, const struct target *target) {
  return comparer_twin(queue->comparer, target) && !table_get(&queue->lost, target->input->id);
}

static const struct bytes *own(struct compare_queue *queue, struct bytes bytes) {
  VEC_PUSH(&queue->owned, xmemdup(&bytes, sizeof bytes));
  return queue->owned.items[queue->owned.count - 1];
}

static void add_first_programs(struct compare_queue *queue, const struct search_request *request) {
  const struct search_options *options = &request->options;
  size_t number = 0;
  VEC_EACH (item, &request->inventory->whole_runs) {
    const struct invocation *invocation = item->input->invocation;
    if (!invocation->api && number++ % options->shards == options->shard - 1)
      waiting_add(&queue->near, item->own, &item->input->original);
  }
  VEC_EACH (seed, request->seeds)
    if (!seed->failure.place) waiting_add(&queue->near, seed->target, seed->bytes);
}

struct compare_queue *compare_queue_create(const struct search_request *request,
                                           const struct task_context *context,
                                           const struct corpus *corpus) {
  const struct search_options *options = &request->options;
  if (!request->comparer) return NULL;
  struct compare_queue *queue = xcalloc(1, sizeof *queue);
  double whole = options->runs
                     ? fmax((double)options->runs * WORK_PER_BUDGETED_RUN, COMPARE_LEAST_WORK)
                     : options->time_s * 1e9 * (double)request->executors->count;
  *queue = (struct compare_queue){request->comparer,
                                  corpus,
                                  .tokens = tokens_of_literals(&request->comparer->base->literals),
                                  .feedback = feedback_create(request->comparer->hunks.site_count),
                                  .rng = {options->seed},
                                  .allowance = whole / COMPARE_SHARE};
  VEC_EACH (vocabulary, &context->vocabularies)
    VEC_PUSH(&queue->observers, observers_list(vocabulary));
  add_first_programs(queue, request);
  return queue;
}

static void add_new_entries(struct compare_queue *queue) {
  for (; queue->entries_seen < queue->corpus->all.count; queue->entries_seen++) {
    const struct entry *entry = queue->corpus->all.items[queue->entries_seen];
    waiting_add(entry->proximity == PROXIMITY_FUNCTION ? &queue->near : &queue->far, entry->target,
                &entry->bytes);
  }
}

static bool take_programs(const struct compare_queue *queue, struct waiting *waiting,
                          struct task *task) {
  struct compare_work *work = &task->comparison;
  do
    work->program_count =
        waiting_take(waiting, &task->target, work->programs, COUNT_OF(work->programs));
  while (work->program_count && !can_compare(queue, task->target));
  return work->program_count;
}

/* Of two drawn at random, mostly the one that runs faster. */
static const struct parent_program *pick_parent(struct compare_queue *queue,
                                                const struct marker *marker) {
  size_t count = MIN(marker->met, COUNT_OF(marker->programs));
  const struct parent_program *one = &marker->programs[rng_below(&queue->rng, count)],
                              *other = &marker->programs[rng_below(&queue->rng, count)];
  return one->work <= other->work ? one : other;
}

static bool take_reaching(struct compare_queue *queue, struct task *task) {
  struct compare_work *work = &task->comparison;
  const struct marker *marker = NULL;
  for (int i = 0; queue->markers.count && i < COMPARE_MARKER_TRIES &&
                  (!marker || !(marker->hunks & ~queue->explained));
       i++)
    marker = &queue->markers.items[rng_below(&queue->rng, queue->markers.count)];
  for (int i = 0; marker && i < COMPARE_MARKER_PROGRAMS; i++) {
    const struct parent_program *parent = pick_parent(queue, marker);
    if (!work->program_count) task->target = parent->target;
    if (parent->target == task->target) work->programs[work->program_count++] = parent->bytes;
  }
  return work->program_count;
}

/* A changed macro or table has no marker of its own. */
static bool take_any_entry(struct compare_queue *queue, struct task *task) {
  const entries_t *all = &queue->corpus->all;
  const struct entry *best = NULL;
  for (int i = 0; all->count && i < COMPARE_MARKER_TRIES; i++) {
    const struct entry *entry = all->items[rng_below(&queue->rng, all->count)];
    if (can_compare(queue, entry->target) && (!best || entry->proximity > best->proximity))
      best = entry;
  }
  if (!best) return false;
  task->target = best->target;
  task->comparison.programs[task->comparison.program_count++] = &best->bytes;
  return true;
}

/* Programs near the change may use the whole share at any time. The others are paced, and leave
 * some of it for what the search finds last. */
static bool choose_programs(struct compare_queue *queue, struct task *task, double progress) {
  double earned = queue->allowance * (COMPARE_EARLY_PART + COMPARE_PACED_PART * fmin(progress, 1));
  if (queue->spent >= earned) return take_programs(queue, &queue->near, task);
  bool is_settled = queue->suspects.count && queue->explained == hunks_all(&queue->comparer->hunks);
  bool has_parents = queue->markers.count && !is_settled;
  bool is_far_turn = !has_parents || rng_one_in(&queue->rng, COMPARE_FAR_ONE_IN);
  if (((!has_parents || rng_one_in(&queue->rng, 2)) && take_programs(queue, &queue->near, task)) ||
      (is_far_turn && take_programs(queue, &queue->far, task)))
    return true;
  task->comparison.mutates = true;
  return !is_settled && (is_far_turn ? take_any_entry(queue, task) : take_reaching(queue, task));
}

bool compare_queue_plan(struct compare_queue *queue, struct task *task, double progress) {
  if (!queue || queue->spent >= queue->allowance ||
      2 * queue->under_way >= task->context->executors->count)
    return false;
  add_new_entries(queue);
  struct compare_work *work = &task->comparison;
  task->rng = (struct rng){rng_next(&queue->rng)};
  if (!choose_programs(queue, task, progress)) {
    *work = (struct compare_work){0};
    return false;
  }
  task->kind = TASK_COMPARE;
  task->max_work = (uint64_t)(COMPARE_WORK_FACTOR * TASK_WORK);
  task->in_place = queue->comparer->snapshots && !task->target->from_start;
  work->comparer = queue->comparer;
  work->tokens = &queue->tokens;
  VEC_EACH (observers, &queue->observers)
    if (task->target->input->kind->is_sequence &&
        observers->vocabulary->api == task->target->input->invocation->api)
      work->observers = observers;
  work->feedback = feedback_create(queue->feedback.site_count);
  feedback_copy(&work->feedback, &queue->feedback);
  work->noise = table_copy(&queue->noise);
  work->smallest = table_copy(&queue->smallest);
  queue->under_way++;
  return true;
}

/* Each marker keeps a random sample of all that pass it. */
static void add_reaching(struct compare_queue *queue, struct target *target,
                         struct reaching_program *program) {
  struct parent_program parent = {target, own(queue, program->bytes),
                                  (double)(program->cost + program->bytes.size)};
  VEC_EACH (site, &program->markers) {
    if (target_is_whole_run(target)) break;
    uint64_t *number = table_at(&queue->marker_of, *site);
    if (!*number) {
      VEC_PUSH(&queue->markers,
               (struct marker){.hunks = hunks_of_site(&queue->comparer->hunks, *site)});
      *number = queue->markers.count;
    }
    struct marker *marker = &queue->markers.items[*number - 1];
    size_t slot = marker->met < COUNT_OF(marker->programs)
                      ? marker->met
                      : rng_below(&queue->rng, marker->met + 1);
    if (slot < COUNT_OF(marker->programs)) marker->programs[slot] = parent;
    marker->met++;
  }
  VEC_FREE(&program->markers);
}

static void add_suspect(struct compare_queue *queue, struct suspect suspect) {
  *table_at(&queue->smallest, suspect_key(&suspect)) = suspect.bytes.size + 1;
  VEC_PUSH(&queue->suspects, suspect);
  /* A first suspect is seldom the plainest, and may yet turn out to be noise. */
  size_t alike = 0;
  VEC_EACH (other, &queue->suspects)
    alike += other->hunks == suspect.hunks;
  if (alike >= COMPARE_ENOUGH_SUSPECTS &&
      __builtin_popcountll(suspect.hunks & ~queue->explained) == 1)
    queue->explained |= suspect.hunks;
}

void compare_queue_merge(struct compare_queue *queue, struct task *task, double work) {
  struct compare_work *done = &task->comparison;
  queue->under_way--;
  queue->spent += work;
  queue->runs += done->runs;
  if (done->is_lost) table_add(&queue->lost, task->target->input->id);
  for (size_t i = done->finished; !done->mutates && i < done->program_count; i++)
    waiting_add(&queue->near, task->target, done->programs[i]);
  VEC_EACH (program, &done->reaching)
    add_reaching(queue, task->target, program);
  VEC_EACH (suspect, &done->suspects)
    add_suspect(queue, *suspect);
  VEC_EACH (key, &done->noisy)
    ++*table_at(&queue->noise, *key);
  /* A whole run cannot be changed, so it must not take the paths of those that can. */
  if (!target_is_whole_run(task->target)) feedback_merge(&queue->feedback, &done->feedback);
  feedback_free(&done->feedback);
  table_free(&done->noise);
  table_free(&done->smallest);
  VEC_FREE(&done->reaching);
  VEC_FREE(&done->suspects);
  VEC_FREE(&done->noisy);
}

void compare_queue_take_answers(struct compare_queue *queue, struct task *task) {
  VEC_EACH (answer, &task->boundary_answers)
    waiting_add(&queue->near, task->target, own(queue, *answer));
  VEC_FREE(&task->boundary_answers);
}

void compare_queue_finish(struct compare_queue *queue, struct search_result *result) {
  if (!queue) return;
  result->suspects = queue->suspects;
  result->compared_runs = queue->runs;
  VEC_EACH (bytes, &queue->owned) {
    bytes_free(*bytes);
    free(*bytes);
  }
  VEC_EACH (observers, &queue->observers)
    observers_free(observers);
  VEC_FREE(&queue->owned);
  VEC_FREE(&queue->observers);
  VEC_FREE(&queue->near.programs);
  VEC_FREE(&queue->far.programs);
  VEC_FREE(&queue->markers);
  VEC_FREE(&queue->tokens);
  feedback_free(&queue->feedback);
  table_free(&queue->marker_of);
  table_free(&queue->noise);
  table_free(&queue->smallest);
  table_free(&queue->lost);
  free(queue);
}
