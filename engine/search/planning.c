#include "engine/search/planning.h"

#include "engine/corpus/selection.h"
#include "engine/execute/work.h"
#include "engine/search/shape/reduction.h"
#include "engine/search/windows.h"

#include <math.h>
#include <sys/param.h>

struct target_effort target_effort_at_start(const struct target *target) {
  const struct baseline *baseline = &target->baselines[MODE_PLAIN];
  double work = (double)(WORK_PER_SANITIZED_RUN + work_of_run(target->input, baseline->cost));
  return (struct target_effort){.slowness = fmax(1, baseline->wall_ms * 1e6 / work)};
}

void target_effort_add(struct target_effort *effort, const struct task *task, double seconds) {
  effort->runs += task->stats.runs;
  effort->traces += task->stats.traces;
  effort->seconds += seconds;
  if (task->in_place) effort->runs_in_place += task->stats.runs, effort->forks += task->forks;
  if (task->kind != TASK_DEEP_SOLVE)
    effort->slowness =
        sqrt(effort->slowness * fmax(1, seconds * 1e9 / ((double)task->work + WORK_PER_TRACE)));
}

static void plan_solving(struct task *task, struct queue *queue) {
  struct entry *entry = select_to_trace(queue, &task->rng);
  task->parents[task->parent_count++] = (struct parent){entry, .shape = entry->shape};
  task->window = windows_next(entry, &task->rng);
  task->limits_sites = !entry->traces || task->window.size;
  task->asks_of_padding = entry->traces && entry->traces <= entry->paddings;
  task->traces = entry->traces++;
  task->max_work *= SOLVE_WORK_FACTOR;
}

static void plan_mutation(struct task *task, const struct queue *queue) {
  while (task->parent_count < TASK_MAX_PARENTS) {
    struct entry *entry = select_to_mutate(queue, &task->rng);
    entry->mutated += task->max_work / TASK_MAX_PARENTS / 4; /* so that the next pick differs */
    task->parents[task->parent_count++] =
        (struct parent){entry, entry->fields, entry->shape, .work = 0};
  }
  for (; task->donor_count < TASK_MAX_DONORS; task->donor_count++)
    task->donors[task->donor_count] =
        &select_donor(queue, task->donor_count % 2, &task->rng)->bytes;
  task->tokens = queue->family->tokens;
  task->token_count = queue->family->token_count;
  task->fragments = queue->family->fragments;
  task->fragment_count = queue->family->fragment_count;
}

/* Every second try at a branch raises the effort, and gets four times the work. */
static void plan_deep_solving(struct task *task, struct hard_branch *branch) {
  task->parents[task->parent_count++].entry = branch->entry;
  task->focus = branch->site;
  task->window = branch->window;
  task->limits_sites = windows_are_only_way(branch->entry);
  task->traces = 1;
  task->effort = MIN((branch->deep_solves + 1) / 2, DEEP_SOLVE_MAX_EFFORT);
  task->max_work <<= 2 * task->effort;
  branch->deep_solves++;
}

static void plan_backlog(struct task *task, struct queue *queue) {
  const struct entry *entry = NULL;
  while (task->backlog_count < TASK_MAX_BACKLOG && (entry = select_to_sanitize(queue)))
    task->backlog[task->backlog_count++] = entry;
}

/* Keeps a slow target's task from holding its thread for long. */
static void allow_for_slowness(struct task *task, double slowness) {
  if (slowness < NOTABLE_SLOWNESS) return;
  uint64_t work = work_of_run(task->target->input, task->target->baselines[MODE_PLAIN].cost);
  double runs =
      TASK_MAX_SECONDS * 1e9 / 4 / slowness / (double)(work + (task->in_place ? 0 : WORK_PER_FORK));
  task->max_work = 1 + (uint64_t)((double)task->max_work / slowness);
  task->max_runs = TASK_MIN_RUNS + (uint64_t)runs;
}

void plan_task(struct task *task, const struct turn *turn, const struct target_effort *effort,
               uint64_t runs_left) {
  const struct search_options *options = task->context->options;
  const struct target *target = task->target = turn->queue->target;
  task->kind = turn->kind;
  task->words = turn->queue->family->words;
  task->max_work = (uint64_t)TASK_WORK * (turn->kind == TASK_SEED ? TASK_MAX_SEEDS : 1);
  if (turn->kind == TASK_SOLVE) plan_solving(task, turn->queue);
  if (turn->kind == TASK_MUTATE) plan_mutation(task, turn->queue);
  if (turn->kind == TASK_DEEP_SOLVE) plan_deep_solving(task, turn->hard_branch);
  if (budgets_allow(&task->budgets, BUDGET_SANITIZE)) plan_backlog(task, turn->queue);

  uint64_t usual_runs = task->kind == TASK_MUTATE
                            ? MUTATION_BASE_RUNS + options->runs / MUTATION_RUNS_SHARE
                            : BATCH_MAX_RUNS;
  task->max_runs = options->runs ? MIN(usual_runs, runs_left) : UINT64_MAX;
  task->in_place =
      options->snapshots &&
      effort->forks <= IN_PLACE_FREE_FORKS + effort->runs_in_place * IN_PLACE_FORK_PERCENT / 100;
  task->traces_in_place = task->in_place && effort->traces >= TRACE_IN_PLACE_AFTER;
  task->recounts = task->feedback.covered.size && effort->runs >= RECOUNT_AFTER_RUNS &&
                   target->fork_points[MODE_COVERAGE] >= 0 &&
                   outcome_is_normal(target->baselines[MODE_COVERAGE].outcome);
  if (!options->runs) allow_for_slowness(task, effort->slowness);
}

void plan_frontier(struct task *task, struct frontier *frontier, const struct corpus *corpus,
                   uint64_t runs_left) {
  const struct search_options *options = task->context->options;
  if (task->kind != TASK_MUTATE || !options->frontier || task->target->input->kind->is_sequence ||
      input_is_binary(task->target->input))
    return;
  /* A task with few runs gets only to its first parents, which must not always be these. */
  size_t first = task->max_runs == UINT64_MAX ? 0 : TASK_MAX_PARENTS - FRONTIER_PARENTS;
  for (size_t i = first; i < first + FRONTIER_PARENTS; i++) {
    uint32_t site = frontier_next(frontier, corpus, corpus_queue_of(corpus, task->target),
                                  task->context->sites);
    if (site == SITE_UNKNOWN) return;
    struct entry *entry = corpus->cheapest[site];
    bool reduces = (!options->runs || options->runs >= REDUCTION_LEAST_RUNS) &&
                   reduction_claim(task, entry, site);
    task->parents[i] = (struct parent){entry, entry->fields, entry->shape, 0, reduces, site};
    if (reduces && options->runs) task->max_runs = MIN(options->runs / REDUCTION_SHARE, runs_left);
  }
}
