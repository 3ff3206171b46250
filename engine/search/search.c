/* The search: plans each task from what is known, and absorbs its results. */
#include "engine/search/search.h"

#include "engine/search/dispatch.h"
#include "engine/search/obstacles.h"
#include "engine/search/overruns.h"
#include "engine/search/prices.h"
#include "engine/search/recount.h"
#include "engine/search/schedule.h"
#include "report/report.h"
#include "support/hash.h"
#include "support/process.h"

#include <math.h>

#define MAX_TASK_SECONDS 1.0

enum {
  NOTABLE_SLOWNESS = 4,
  MIN_TASK_RUNS = 8,
  RUN_PRICE_WHEN_COUNTED = 100000, /* with --runs, runs are what is scarce */
  RECOUNT_AFTER_RUNS = 1000,       /* until then, it is not worth starting more processes */
  MAX_SAMPLES = 200,
};

struct flight {
  struct task task;
  struct turn turn;
  struct rations given;
  double seconds;
  bool is_seeding; /* nothing but seeds was planned before it */
};

struct search {
  const struct workspace *workspace;
  struct results *results;
  struct exploration *exploration;
  struct corpus *corpus;
  struct jigsaw *solver;
  struct task_tools *tools;
  struct flight *flights; /* by slot */
  struct intake *intake;
  struct schedule schedule;
  struct rations rations;
  struct rng rng;
  double start, deadline;
  uint64_t promised_runs;
  uint64_t seeded_directions, seeded_finds; /* the corpus, before exploring added to it */
  bool snapshots, has_explored;
  overruns_t overruns;
  struct obstacles obstacles;
};

static void run_task(void *context, size_t slot) {
  struct flight *flight = &((struct search *)context)->flights[slot];
  struct task *task = &flight->task;
  double start = clock_seconds();
  if (task->kind != TASK_INSIST && isfinite(task->deadline))
    task->deadline = fmin(task->deadline, start + MAX_TASK_SECONDS);
  (task->kind == TASK_SEED     ? task_seed
   : task->kind == TASK_MUTATE ? task_mutate
                               : task_solve)(task);
  task_check_backlog(task);
  flight->seconds = clock_seconds() - start;
}

static void plan_insisting(struct resistance *resistance, struct task *task) {
  task->parents[task->parent_count++].entry = resistance->witness;
  task->focus = resistance->site;
  task->traces = 1;
  task->effort = resistance->insisted < 6 ? (resistance->insisted + 1) / 2 : 3;
  task->max_work <<= 2 * task->effort;
  resistance->insisted++;
}

static bool plan_turn(struct search *search, struct turn *turn, struct task *task) {
  *turn = (struct turn){.kind = TASK_SEED, .stock = intake_plan(search->intake, task)};
  if (!turn->stock && !schedule_next(&search->schedule, turn)) return false;
  task->kind = turn->kind;
  task->input = turn->stock->input;
  task->max_work *= turn->kind == TASK_SEED ? TASK_MAX_SEEDS : turn->kind == TASK_SOLVE ? 4 : 1;
  if (turn->kind == TASK_SOLVE) corpus_plan_solve(turn->stock, task);
  if (turn->kind == TASK_MUTATE) corpus_plan_mutate(turn->stock, task);
  if (turn->kind == TASK_INSIST) plan_insisting(turn->resistance, task);
  if (rations_allow(&task->rations, CHORE_CHECK)) corpus_plan_checks(turn->stock, task);
  return true;
}

static void allow_for_slowness(struct task *task, double slowness) {
  uint64_t price = price_of_run(task->input, task->input->baselines[MODE_PLAIN].cost);
  double runs =
      MAX_TASK_SECONDS * 1e9 / 4 / slowness / (double)(price + (task->in_place ? 0 : PRICE_FORK));
  if (slowness < NOTABLE_SLOWNESS) return;
  task->max_work = 1 + (uint64_t)((double)task->max_work / slowness);
  task->max_runs = MIN_TASK_RUNS + (uint64_t)runs;
}

static bool plan(void *context, size_t slot) {
  struct search *search = context;
  struct flight *flight = &search->flights[slot];
  uint64_t budget = search->workspace->settings->runs;
  uint64_t left = budget ? budget - search->promised_runs : UINT64_MAX;
  if (!left || clock_seconds() >= search->deadline || process_interrupted()) return false;
  struct task *task = &flight->task;
  *flight = (struct flight){.task = {.workspace = search->workspace,
                                     .solver = search->solver,
                                     .tools = search->tools,
                                     .knowledge = task->knowledge,
                                     .rng = {rng_next(&search->rng)},
                                     .max_work = (uint64_t)SLICE_WORK,
                                     .rations = search->rations,
                                     .deadline = search->deadline},
                            .given = search->rations};
  if (!plan_turn(search, &flight->turn, task)) return false;
  search->has_explored |= task->kind != TASK_SEED;
  flight->is_seeding = !search->has_explored;
  uint64_t usual = task->kind == TASK_MUTATE ? 32 + budget / 100 : BATCH_MAX_RUNS;
  task->max_runs = budget && usual < left ? usual : left;
  if (budget) search->promised_runs += task->max_runs;
  const struct stock *stock = flight->turn.stock;
  task->in_place = search->snapshots && stock->forks <= 16 + stock->runs_in_place * 3 / 4;
  task->recounts = search->corpus->knowledge.covered.size &&
                   task->input->runs >= RECOUNT_AFTER_RUNS &&
                   task->input->origins[MODE_COUNTED] >= 0 &&
                   outcome_is_normal(task->input->baselines[MODE_COUNTED].outcome);
  if (!budget) allow_for_slowness(task, stock->slowness);
  knowledge_copy(&task->knowledge, &search->corpus->knowledge);
  return true;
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

static void absorb(struct search *search, struct flight *flight) {
  struct task *task = &flight->task;
  struct stock *stock = flight->turn.stock;
  bool counted = search->workspace->settings->runs;
  double worth = corpus_absorb(search->corpus, stock, task);
  worth += (double)suspects_merge(&search->exploration->suspects, &task->suspects);
  double work = counted
                    ? fmax((double)task->work, (double)task->stats.runs * RUN_PRICE_WHEN_COUNTED)
                    : flight->seconds * 1e9;
  schedule_settle(&search->schedule, &flight->turn, work, worth);
  rations_settle(&search->rations, &flight->given, &task->rations,
                 counted ? (uint64_t)work : task->work);
  VEC_EACH (overrun, &task->overruns)
    overruns_offer(&search->overruns, overrun);
  VEC_EACH (loss, &task->losses)
    obstacles_add_loss(&search->obstacles, *loss);
  if (task->in_place) stock->runs_in_place += task->stats.runs, stock->forks += task->forks;
  /* A task that could make no candidate still uses a run, so that the budget does run out. */
  if (counted) search->promised_runs -= task->max_runs - (task->stats.runs ? task->stats.runs : 1);
  if (task->kind != TASK_INSIST)
    stock->slowness =
        sqrt(stock->slowness * fmax(1, flight->seconds * 1e9 / ((double)task->work + PRICE_TRACE)));
  task->input->runs += task->stats.runs;
  task->input->seconds += flight->seconds;
  add_stats(&search->results->stats, &task->stats);
  task_free_results(task);
}

static void show_progress(struct search *search) {
  const struct settings *settings = search->workspace->settings;
  struct results *results = search->results;
  double seconds = clock_seconds() - search->start;
  struct progress progress = {
      .seconds = seconds,
      .fraction = settings->runs ? (double)results->stats.runs / (double)settings->runs
                                 : seconds / settings->time_s,
      .runs = results->stats.runs,
      .new_directions = search->corpus->directions - search->seeded_directions,
      .cases = search->corpus->finds - search->seeded_finds};
  VEC_EACH (suspect, &search->exploration->suspects)
    progress.findings += suspect->finding.status == FINDING_CONFIRMED;
  report_progress(&progress, stdout);
  size_t count = results->samples.count;
  if (progress.fraction * MAX_SAMPLES >= (double)count ||
      progress.findings > results->samples.items[count - 1].findings)
    VEC_PUSH(&results->samples, (struct sample){seconds, progress.runs, search->corpus->directions,
                                                progress.findings});
}

static void conclude(void *context, size_t slot) {
  struct search *search = context;
  struct flight *flight = &search->flights[slot];
  uint64_t directions = search->corpus->directions, finds = search->corpus->finds;
  absorb(search, flight);
  if (flight->is_seeding) {
    search->seeded_directions += search->corpus->directions - directions;
    search->seeded_finds += search->corpus->finds - finds;
  }
  show_progress(search);
  intake_exchange(search->intake);
}

static void run_tasks(struct search *search) {
  const struct settings *settings = search->workspace->settings;
  struct dispatch dispatch = {search->workspace->pool,
                              settings->jobs,
                              settings->runs != 0,
                              plan,
                              run_task,
                              conclude,
                              search};
  size_t slots = dispatch_slots(&dispatch);
  search->flights = xcalloc(slots, sizeof *search->flights);
  for (size_t i = 0; i < slots; i++)
    search->flights[i].task.knowledge = knowledge_create(search->corpus->knowledge.site_count);
  intake_exchange(search->intake);
  dispatch_run(&dispatch);
  report_progress_end(stdout);
  for (size_t i = 0; i < slots; i++)
    knowledge_free(&search->flights[i].task.knowledge);
  free(search->flights);
}

static void finish(struct search *search) {
  struct results *results = search->results;
  results->stats.seconds = clock_seconds() - search->start;
  struct jigsaw_stats solver = jigsaw_stats(search->solver);
  results->stats.shapes_compiled = solver.shapes_compiled;
  results->stats.compiled_candidates = solver.compiled_candidates;
  results->stats.instruction_set = solver.instruction_set;
  obstacles_report(&search->obstacles, search->corpus, search->workspace, results);
  overruns_judge(search->workspace, &search->overruns, &search->exploration->suspects);
}

struct exploration search_run(const struct workspace *workspace, const struct suite *suite,
                              const inputs_t *inputs, const seeds_t *seeds,
                              struct results *results) {
  const struct settings *settings = workspace->settings;
  struct exploration exploration = {0};
  uint32_t site_count = sites_count(workspace->sites[VARIANT_INSTRUMENTED]);
  corpus_init(&exploration.corpus, inputs, site_count,
              changes_rate_sites(workspace, &results->changes, site_count));
  struct search search = {.workspace = workspace,
                          .results = results,
                          .exploration = &exploration,
                          .corpus = &exploration.corpus,
                          .solver = jigsaw_create(workspace->pool),
                          .tools = xcalloc(settings->jobs, sizeof *search.tools),
                          .rng = {hash_number(settings->shard.index, settings->seed)},
                          .rations = rations_at_start(),
                          .start = clock_seconds(),
                          .snapshots = !settings_list_has(&settings->without, "snapshots")};
  search.deadline = settings->runs ? INFINITY : search.start + settings->time_s;
  search.corpus->knowledge.covered = recount_start(workspace, suite);
  corpus_add_originals(search.corpus);
  search.seeded_directions = search.corpus->directions;
  search.seeded_finds = search.corpus->finds;
  search.intake = intake_create(settings, search.corpus, inputs, seeds);
  search.schedule = schedule_create(workspace, search.corpus, results->changes.files.count);
  run_tasks(&search);
  finish(&search);

  for (size_t i = 0; i < settings->jobs; i++) {
    trace_copy_free(&search.tools[i].trace);
    bytes_free(&search.tools[i].candidates.bytes);
    bytes_free(&search.tools[i].recounted.bytes);
  }
  intake_destroy(search.intake, &results->warnings);
  schedule_free(&search.schedule);
  obstacles_free(&search.obstacles);
  free(search.tools);
  jigsaw_destroy(search.solver);
  return exploration;
}

void exploration_free(struct exploration *exploration) {
  corpus_free(&exploration->corpus);
  suspects_free(&exploration->suspects);
}
