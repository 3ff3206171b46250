/* The search's main loop: plans each task from what is known, and merges its results. */
#include "engine/search/search.h"

#include "engine/search/blockers.h"
#include "engine/search/differences/queue.h"
#include "engine/search/differences/task.h"
#include "engine/search/dispatch.h"
#include "engine/search/evaluate.h"
#include "engine/search/failures/queue.h"
#include "engine/search/failures/task.h"
#include "engine/search/mutate_task.h"
#include "engine/search/planning.h"
#include "engine/search/recount.h"
#include "engine/search/seed_queue.h"
#include "engine/search/seed_task.h"
#include "engine/search/shape/words.h"
#include "engine/search/slow_candidates.h"
#include "engine/search/solve_task.h"
#include "engine/search/triage_queue.h"
#include "engine/search/windows.h"
#include "support/deadline.h"
#include "support/process.h"
#include "support/progress.h"
#include "support/tuning.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

/* A task, from when it is planned until its results have been merged. */
struct task_slot {
  struct task task;
  struct turn turn;
  struct budgets given; /* the task's, as it started */
  double seconds;
  bool is_seeding; /* it and all tasks before it are of TASK_SEED */
};

struct search {
  const struct search_request *request;
  struct task_context context;
  struct search_result result;
  struct corpus corpus;
  struct hard_branches hard_branches;
  struct frontier frontier;
  struct seed_queue *seeds;
  struct failure_queue *failures;
  struct compare_queue *comparisons;
  size_t side_tasks; /* of those two, under way. They leave half of the threads to the rest */
  struct triage_queue triage;
  struct scheduler scheduler;
  struct target_effort *efforts; /* for each of the corpus's queues */
  struct task_slot *slots;
  struct budgets budgets;
  struct rng rng;
  double start, deadline;
  uint64_t promised_runs;                   /* with --runs: those made, and those planned */
  uint64_t seeded_directions, seeded_finds; /* what the corpus had before exploring added to it */
  bool has_explored;
  /* Preparing and triage, while there is more to prepare, share one part of the threads. */
  size_t upkeep_tasks;
  double upkeep_seconds;
  VEC(struct vocabulary *) editions; /* the latest last */
  size_t edition_inputs;             /* how many the latest knows */
  struct loss_totals losses;
};

static struct target_effort *effort_of(const struct search *search, const struct queue *queue) {
  return &search->efforts[queue - search->corpus.queues.items];
}

/* The part of the budget that is used. */
static double fraction_done(const struct search *search, uint64_t runs) {
  const struct search_options *options = search->context.options;
  return options->runs ? (double)runs / (double)options->runs
                       : (clock_seconds() - search->start) / options->time_s;
}

static bool plan_upkeep(struct search *search, struct task *task, double progress) {
  struct preparation *preparation = search->context.preparation;
  size_t threads = search->context.executors->count;
  bool is_preparing = preparation && !preparation_is_done(preparation);
  if (is_preparing && (search->upkeep_tasks * PREPARATION_SHARE >= threads ||
                       search->upkeep_seconds * PREPARATION_SHARE >
                           (clock_seconds() - search->start) * (double)threads))
    return false;
  if (!triage_queue_plan(&search->triage, &search->result, task, progress)) {
    if (!is_preparing || !preparation_claim(preparation, &task->slice)) return false;
    task->kind = TASK_PREPARE;
  }
  search->upkeep_tasks++;
  return true;
}

static void preparation_task_run(struct task *task) {
  preparation_work(task->context->preparation, task->slice);
}

/* Null unless the target is a driver's. */
static const struct vocabulary *vocabulary_for(const struct search *search,
                                               const struct target *target) {
  const struct api *api = target->input->invocation->api;
  for (size_t i = search->editions.count; i-- > 0;)
    if (search->editions.items[i]->api == api) return search->editions.items[i];
  VEC_EACH (vocabulary, &search->context.vocabularies)
    if (vocabulary->api == api) return vocabulary;
  return NULL;
}

static bool plan(void *context, size_t index) {
  struct search *search = context;
  struct task_slot *slot = &search->slots[index];
  uint64_t runs = search->context.options->runs, runs_left = runs - search->promised_runs;
  if (clock_seconds() >= search->deadline || process_interrupted()) return false;
  struct task *task = &slot->task;
  double progress = fraction_done(search, search->promised_runs);
  struct budgets budgets = search->budgets;
  if (!runs && progress < OPENING_PART) budgets_withhold(&budgets);
  *slot = (struct task_slot){.task = {.context = &search->context,
                                      .feedback = task->feedback,
                                      .budgets = budgets,
                                      .deadline = search->deadline},
                             .given = budgets};
  if (plan_upkeep(search, task, progress)) return true;
  bool has_thread = 2 * search->side_tasks < search->context.executors->count;
  if (has_thread && (compare_queue_plan(search->comparisons, task, progress) ||
                     failure_queue_plan(search->failures, task, progress))) {
    search->side_tasks++;
    return true;
  }
  if (runs && !runs_left) return false;
  task->rng = (struct rng){rng_next(&search->rng)};
  slot->turn = (struct turn){.kind = TASK_SEED, .queue = seed_queue_plan(search->seeds, task)};
  if (!slot->turn.queue && !scheduler_next(&search->scheduler, &slot->turn)) return false;
  feedback_copy(&task->feedback, &search->corpus.feedback);
  plan_task(task, &slot->turn, effort_of(search, slot->turn.queue), runs_left);
  plan_frontier(task, &search->frontier, &search->corpus, runs_left);
  task->vocabulary = vocabulary_for(search, task->target);
  search->has_explored |= task->kind != TASK_SEED;
  slot->is_seeding = !search->has_explored;
  if (runs) search->promised_runs += task->max_runs;
  return true;
}

static void run(void *context, size_t index) {
  static void (*const kinds[])(struct task *task) = {
      [TASK_SOLVE] = solve_task_run,         [TASK_MUTATE] = mutate_task_run,
      [TASK_DEEP_SOLVE] = solve_task_run,    [TASK_SEED] = seed_task_run,
      [TASK_FAIL] = failure_task_run,        [TASK_COMPARE] = compare_task_run,
      [TASK_PREPARE] = preparation_task_run, [TASK_TRIAGE] = triage_task_run};
  struct task_slot *slot = &((struct search *)context)->slots[index];
  struct task *task = &slot->task;
  double start = clock_seconds();
  if (task->kind != TASK_DEEP_SOLVE && isfinite(task->deadline))
    task->deadline = fmin(task->deadline, start + TASK_MAX_SECONDS);
  kinds[task->kind](task);
  evaluate_backlog(task);
  slot->seconds = clock_seconds() - start;
}

static void add_stats(struct stats *sum, const struct stats *part) {
  sum->runs += part->runs;
  sum->traces += part->traces;
  sum->queries += part->queries;
  sum->solved.invert += part->solved.invert;
  sum->solved.jigsaw += part->solved.jigsaw;
  sum->solved.z3 += part->solved.z3;
  sum->aimed += part->aimed;
  sum->arrived += part->arrived;
  sum->full_traces += part->full_traces;
  sum->self_checked += part->self_checked;
}

/* Returns the reward for what the task found. */
static double merge_results(struct search *search, struct queue *queue, struct task *task) {
  struct corpus *corpus = &search->corpus;
  double reward = 0;
  VEC_EACH (find, &task->finds)
    reward += corpus_add_find(corpus, queue, find);
  feedback_merge(&corpus->feedback, &task->feedback);
  struct entry *traced = task->parents[0].entry;
  VEC_EACH (partial, &task->partials)
    corpus_add_partial(corpus, queue, partial, traced->cost);
  VEC_EACH (site, &task->hard_sites)
    hard_branches_add(&search->hard_branches, *site, traced, task->window);
  VEC_EACH (token, &task->new_tokens)
    corpus_add_token(queue, token);
  if (task->fields.count && !traced->fields.count) {
    traced->fields = task->fields;
    task->fields = (fields_t){0};
  }
  if (task->shape.spans.count || task->shape.lengths.count || *task->shape.awaited)
    corpus_add_shape(queue, traced, &task->shape);
  if (task->is_cut_short) traced->is_cut_short = true;
  if (task->paddings && traced->promising) traced->paddings = task->paddings;
  if (task->kind == TASK_SOLVE &&
      (windows_go_on(traced, reward) || traced->traces <= traced->paddings))
    corpus_trace_again(queue, traced);
  VEC_EACH (slow, &task->slow_candidates)
    slow_candidates_add(&search->result.slow_candidates, slow);
  VEC_EACH (loss, &task->losses)
    loss_totals_add(&search->losses, *loss);
  return reward + (double)faults_merge(&search->result.faults, task->faults);
}

static void account_for(struct search *search, const struct task_slot *slot, double reward) {
  const struct task *task = &slot->task;
  bool by_runs = search->context.options->runs;
  double work = by_runs ? fmax((double)task->work, (double)task->stats.runs * WORK_PER_BUDGETED_RUN)
                        : slot->seconds * 1e9;
  scheduler_settle(&search->scheduler, &slot->turn, work, reward);
  budgets_settle(&search->budgets, &slot->given, &task->budgets, (uint64_t)work);
  for (size_t i = 0; task->kind == TASK_MUTATE && i < task->parent_count; i++)
    task->parents[i].entry->mutated += task->parents[i].work;
  /* A task that could make no candidate still uses a run, so that the budget does run out. */
  if (by_runs) search->promised_runs -= task->max_runs - (task->stats.runs ? task->stats.runs : 1);
  target_effort_add(effort_of(search, slot->turn.queue), task, slot->seconds);
  add_stats(&search->result.stats, &task->stats);
}

static void note_progress(struct search *search) {
  const struct search_options *options = search->context.options;
  struct search_result *result = &search->result;
  double seconds = clock_seconds() - search->start;
  struct search_progress progress = {.fraction = fraction_done(search, result->stats.runs),
                                     .runs = result->stats.runs,
                                     .new_directions =
                                         search->corpus.directions - search->seeded_directions,
                                     .finds = search->corpus.finds - search->seeded_finds};
  VEC_EACH (fault, &result->faults)
    progress.confirmed += fault->finding.status == FINDING_CONFIRMED;
  options->show_progress(&progress);
  size_t count = result->samples.count;
  if (progress.fraction * PROGRESS_SAMPLES >= (double)count ||
      progress.confirmed > result->samples.items[count - 1].findings)
    VEC_PUSH(&result->samples, (struct sample){seconds, progress.runs, search->corpus.directions,
                                               progress.confirmed});
}

/* What its unchanged input covers is no find of the search's. */
static struct queue *add_target(struct search *search, struct target *target) {
  struct corpus *corpus = &search->corpus;
  uint64_t directions = corpus->directions, finds = corpus->finds;
  struct queue *queue = corpus_add_target(corpus, target);
  search->seeded_directions += corpus->directions - directions;
  search->seeded_finds += corpus->finds - finds;
  *effort_of(search, queue) = target_effort_at_start(target);
  if (search->context.options->words && queue->family->entries.count == 1 &&
      !input_is_binary(target->input))
    queue->family->words = words_of_library(search->context.sites, target);
  return queue;
}

static void renew_vocabularies(struct search *search) {
  const struct search_request *request = search->request;
  size_t gained = request->inventory->items.count - search->edition_inputs;
  if (!gained || (gained * VOCABULARY_GROWTH < search->edition_inputs &&
                  !preparation_is_done(request->preparation)))
    return;
  search->edition_inputs += gained;
  VEC_EACH (vocabulary, &search->context.vocabularies)
    VEC_PUSH(&search->editions,
             vocabulary_edition_create(vocabulary, request->inventory, request->samples));
}

static void merge_preparation(struct search *search) {
  const struct corpus *corpus = &search->corpus;
  size_t first_queue = corpus->queues.count, first_item = search->request->inventory->items.count;
  targets_t ready = preparation_collect(search->context.preparation);
  seed_queue_add_members(search->seeds, first_item);
  VEC_EACH (target, &ready) {
    if (corpus->queues.count == corpus->queues.capacity) break;
    scheduler_add(&search->scheduler, add_target(search, *target));
    failure_queue_add_target(search->failures, *target);
  }
  if (ready.count) seed_queue_add_queues(search->seeds, first_queue);
  VEC_FREE(&ready);
  renew_vocabularies(search);
}

static void merge(void *context, size_t index) {
  struct search *search = context;
  struct task_slot *slot = &search->slots[index];
  if (slot->task.kind == TASK_PREPARE) merge_preparation(search);
  if (slot->task.kind == TASK_TRIAGE)
    triage_queue_merge(&search->triage, &search->result, &slot->task, slot->seconds);
  if (slot->task.kind >= TASK_PREPARE) {
    search->upkeep_tasks--;
    search->upkeep_seconds += slot->seconds;
    return;
  }
  double work = search->context.options->runs ? (double)slot->task.work : slot->seconds * 1e9;
  if (slot->task.kind == TASK_FAIL)
    failure_queue_merge(search->failures, &slot->task, work, slot->seconds);
  if (slot->task.kind == TASK_COMPARE) compare_queue_merge(search->comparisons, &slot->task, work);
  search->side_tasks -= slot->task.kind >= TASK_FAIL;
  if (slot->task.kind >= TASK_FAIL) return;
  compare_queue_take_answers(search->comparisons, &slot->task);
  uint64_t directions = search->corpus.directions, finds = search->corpus.finds;
  account_for(search, slot, merge_results(search, slot->turn.queue, &slot->task));
  task_free_results(&slot->task);
  if (slot->is_seeding) {
    search->seeded_directions += search->corpus.directions - directions;
    search->seeded_finds += search->corpus.finds - finds;
  }
  note_progress(search);
  seed_queue_sync(search->seeds);
}

static void run_tasks(struct search *search) {
  const struct executors *executors = search->context.executors;
  struct dispatch dispatch = {
      executors->pool, executors->count, search->context.options->runs != 0, plan, run, merge,
      search};
  size_t slots = dispatch_slots(&dispatch);
  search->slots = xcalloc(slots, sizeof *search->slots);
  for (size_t i = 0; i < slots; i++)
    search->slots[i].task.feedback = feedback_create(search->corpus.feedback.site_count);
  seed_queue_sync(search->seeds);
  progress_begin("exploring", 0);
  dispatch_run(&dispatch);
  progress_begin("ending the search", 0);
  for (size_t i = 0; i < slots; i++)
    feedback_free(&search->slots[i].task.feedback);
  free(search->slots);
}

static void add_vocabularies(struct search *search, const struct search_request *request) {
  VEC_EACH (queue, &search->corpus.queues) {
    const struct input *input = queue->target->input;
    if (!input->kind->is_sequence) continue;
    struct vocabulary_request wanted = {input->invocation->api, request->inventory,
                                        request->samples, search->context.sites,
                                        search->corpus.proximity};
    struct vocabulary vocabulary = vocabulary_create(&wanted);
    vocabulary.test_sequences = test_sequences_for(request->recorded, wanted.api);
    VEC_EACH (sequence, &vocabulary.test_sequences)
      seed_queue_add(search->seeds, queue->target, &sequence->bytes);
    VEC_PUSH(&search->context.vocabularies, vocabulary);
  }
}

static void start(struct search *search, const struct search_request *request) {
  const struct search_options *options = &request->options;
  const struct sites *sites = search->context.sites;
  struct corpus *corpus = &search->corpus;
  targets_t targets = inventory_targets(request->inventory);
  uint32_t known = sites_count(sites), room = MIN(known + LATE_SITES, MAX_SITES);
  enum proximity *of_known =
      proximity_of_sites(request->sites, request->root, options->changes, known);
  enum proximity *proximity =
      memcpy(xcalloc(room, sizeof *proximity), of_known, known * sizeof *proximity);
  free(of_known);
  search->edition_inputs = request->inventory->items.count;
  corpus_init(corpus, search->edition_inputs + (request->preparation ? LATE_TARGETS : 0), room,
              proximity);
  if (options->recount)
    corpus->feedback.covered = recount_start(request->sites, request->suite_covered);
  search->efforts = xcalloc(corpus->queues.capacity, sizeof *search->efforts);
  VEC_EACH (target, &targets)
    if ((*target)->is_ready) add_target(search, *target);
  VEC_FREE(&targets);
  search->seeds = seed_queue_create(options, corpus, request->inventory, request->seeds);
  add_vocabularies(search, request);
  search->failures = failure_queue_create(request, corpus);
  search->comparisons = compare_queue_create(request, &search->context, corpus);
  search->triage = triage_queue_create(request);
  search->context.proximity = proximity;
  search->scheduler = scheduler_create(options, corpus, &search->hard_branches, sites);
  search->start = clock_seconds();
  search->deadline = options->runs ? INFINITY : deadline_after(options->time_s, 1);
}

static void collect_result(struct search *search, const char *root) {
  struct search_result *result = &search->result;
  const struct task_context *context = &search->context;
  result->stats.seconds = clock_seconds() - search->start;
  struct jigsaw_stats solver = jigsaw_stats(context->solver);
  result->stats.shapes_compiled = solver.shapes_compiled;
  result->stats.compiled_candidates = solver.compiled_candidates;
  result->stats.instruction_set = solver.instruction_set;
  result->losses = blockers_of_losses(&search->losses, context->sites, root);
  result->hard_branches = blockers_of_hard_branches(&search->hard_branches,
                                                    &search->corpus.feedback, context->sites, root);
  seed_queue_destroy(search->seeds, &result->warnings);
  if (sites_count(context->sites) > search->corpus.feedback.site_count)
    strings_add(&result->warnings, "changed inputs loaded more plugin code than the search could "
                                   "follow; add a test that loads it");
  VEC_EACH (queue, &search->corpus.queues)
    VEC_PUSH(&result->targets, (struct target_stats){queue->target, effort_of(search, queue)->runs,
                                                     effort_of(search, queue)->seconds});
  VEC_EACH (item, &search->corpus.all) {
    struct entry *entry = *item;
    if (entry->is_partial || entry_is_original(entry)) continue;
    VEC_PUSH(&result->finds,
             (struct search_find){entry->target, entry->bytes, .unsanitized = entry->unsanitized});
    entry->bytes = (struct bytes){0};
  }
  failure_queue_finish(search->failures, result);
  compare_queue_finish(search->comparisons, result);
}

struct search_result search_run(const struct search_request *request) {
  const struct executors *executors = request->executors;
  struct search search = {
      .request = request,
      .context = {.options = &request->options,
                  .executors = executors,
                  .triage = request->triage,
                  .comparer = request->comparer,
                  .preparation = request->preparation,
                  .sites = request->sites.of[VARIANT_INSTRUMENTED],
                  .solver = jigsaw_create(executors->pool),
                  .buffers = xcalloc(executors->count, sizeof(struct task_buffers))},
      .rng = {request->options.seed},
      .budgets = budgets_at_start()};
  start(&search, request);
  run_tasks(&search);
  collect_result(&search, request->root);

  for (size_t i = 0; i < executors->count; i++) {
    struct task_buffers *buffers = &search.context.buffers[i];
    trace_copy_free(&buffers->trace);
    bytes_free(&buffers->candidates.bytes);
    bytes_free(&buffers->recounted.bytes);
    free(buffers->hits);
  }
  VEC_EACH (edition, &search.editions)
    vocabulary_edition_destroy(*edition);
  VEC_FREE(&search.editions);
  VEC_EACH (vocabulary, &search.context.vocabularies)
    vocabulary_free(vocabulary);
  VEC_FREE(&search.context.vocabularies);
  free(search.context.buffers);
  jigsaw_destroy(search.context.solver);
  scheduler_free(&search.scheduler);
  hard_branches_free(&search.hard_branches);
  frontier_free(&search.frontier);
  loss_totals_free(&search.losses);
  corpus_free(&search.corpus);
  free(search.efforts);
  return search.result;
}

void search_result_free(struct search_result *result) {
  VEC_EACH (find, &result->finds)
    bytes_free(&find->bytes);
  VEC_FREE(&result->finds);
  VEC_FREE(&result->targets);
  suspects_free(&result->suspects);
}
