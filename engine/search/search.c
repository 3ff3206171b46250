/* The scheduler. Tasks are planned one after another, run on the pool, and absorbed in the order of
 * planning, with a fixed number under way; so each plan sees the same state however threads race.
 *
 * Each way of working on each input is an arm. An arm's clock advances by its work divided by its
 * recent yield, and the arm whose clock is furthest behind goes next. */
#include "engine/search/search.h"

#include "common/hash.h"
#include "common/process.h"
#include "engine/search/changes.h"
#include "engine/search/exchange.h"
#include "engine/search/obstacles.h"
#include "engine/search/prices.h"
#include "report/report.h"

#include <math.h>

#define SLICE_WORK 1e7
#define YIELD_MEMORY_WORK 4e8 /* after this much, an old yield counts for a third */
#define YIELD_FLOOR 0.05
#define MAX_TASK_SECONDS 1.0
#define POLL_SECONDS 0.5
#define POLL_SHARE                                                                                 \
  100 /* one part in this many of the time may go to reading fuzzers' directories */
#define TURN                                                                                       \
  (SLICE_WORK * sqrt(SLICE_WORK / YIELD_FLOOR)) /* a new arm's first slice, on its clock */

enum {
  TASKS_PER_THREAD = 4,
  NOTABLE_SLOWNESS = 4,
  MIN_TASK_RUNS = 8,
  RANKS_PER_TURN = 4,
  RUN_PRICE_WHEN_COUNTED = 100000, /* with --runs, runs are what is scarce */
  SLOW_SHARE = 16,                 /* one part in this many of all work may go to slow candidates */
  LEAK_SHARE = 12,                 /* and in this many to searches for leaks, after the first few */
  FREE_LEAK_SEARCHES = 40,
  MAX_SLOW_SUSPECTS = 3,
  MAX_SAMPLES = 200,
};

struct arm {
  double clock, yield, work;
};

/* The scheduler's view of a stock. */
struct line {
  struct arm arms[2]; /* for TASK_SOLVE and TASK_MUTATE */
  seeds_t seeds;
  size_t seeds_planned;
  uint64_t runs_in_place, forks;
  /* With --time, how much longer its work takes than its price says, as when a test spends its time
   * in libc or on files. With --runs the clock must play no part, and this is 1. */
  double slowness;
};

struct flight {
  struct task task;
  size_t line;
  struct arm *arm;
  double advance; /* of the arm's clock, in advance of knowing the work */
  double seconds;
};

struct search {
  const struct workspace *workspace;
  struct results *results;
  struct exploration *exploration;
  struct corpus *corpus;
  struct jigsaw *solver;
  struct task_tools *tools;
  struct line *lines;
  struct table line_of; /* for an input's id, an index */
  struct arm insisting;
  size_t seeding; /* the first line with seeds left to plan */
  struct rng rng;
  double start, deadline, clock;
  uint64_t promised_runs, work, slow_work, leak_work;
  uint64_t seeded_directions, seeded_finds; /* the corpus, before exploring added to it */
  bool solves, mutates, snapshots;
  VEC(struct seed) slow; /* owns the bytes */
  struct obstacles obstacles;
  struct exchange *exchange;
  VEC(struct bytes *) imported;
  size_t exported; /* of the corpus's entries */
  double next_poll;
};

/* How fast the clock of a flight's arm runs. */
static double pace_of(const struct search *search, const struct flight *flight) {
  double pace = sqrt((flight->arm->work + SLICE_WORK) / (flight->arm->yield + YIELD_FLOOR));
  if (flight->task.kind == TASK_INSIST) return pace;
  return pace / changes_favour(search->corpus->stocks.items[flight->line].nearness);
}

static void run_task(void *context) {
  struct flight *flight = context;
  struct task *task = &flight->task;
  double start = clock_seconds();
  if (task->kind != TASK_INSIST && isfinite(task->deadline))
    task->deadline = fmin(task->deadline, start + MAX_TASK_SECONDS);
  (task->kind == TASK_SEED     ? task_seed
   : task->kind == TASK_MUTATE ? task_mutate
                               : task_solve)(task);
  flight->seconds = clock_seconds() - start;
}

static bool plan_seeding(struct search *search, struct flight *flight) {
  for (; search->seeding < search->corpus->stocks.count; search->seeding++) {
    struct line *line = &search->lines[search->seeding];
    size_t left = line->seeds.count - line->seeds_planned;
    if (!left) continue;
    struct task *task = &flight->task;
    flight->line = search->seeding;
    task->kind = TASK_SEED;
    task->seed_count = left < TASK_MAX_SEEDS ? left : TASK_MAX_SEEDS;
    memcpy(task->seeds, line->seeds.items + line->seeds_planned,
           task->seed_count * sizeof *task->seeds);
    task->max_work *= TASK_MAX_SEEDS;
    line->seeds_planned += task->seed_count;
    return true;
  }
  return false;
}

static void choose_arm(struct search *search, struct flight *flight) {
  for (size_t i = 0; i < search->corpus->stocks.count; i++) {
    if (!search->corpus->stocks.items[i].entries.count) continue;
    for (int kind = !search->solves; kind <= search->mutates; kind++) {
      struct arm *arm = &search->lines[i].arms[kind];
      if (flight->arm && flight->arm->clock <= arm->clock) continue;
      flight->arm = arm;
      flight->line = i;
      flight->task.kind = kind;
    }
  }
}

static bool plan_insisting(struct search *search, struct flight *flight) {
  if (search->insisting.clock >= flight->arm->clock) return false;
  struct resistance *resistance =
      corpus_next_resistance(search->corpus, search->workspace->sites[FLAVOUR_EXPLORED]);
  if (!resistance) return false;
  struct task *task = &flight->task;
  flight->arm = &search->insisting;
  flight->line = table_get(&search->line_of, resistance->witness->input->id);
  task->kind = TASK_INSIST;
  task->parents[task->parent_count++].entry = resistance->witness;
  task->focus = resistance->site;
  task->traces = 1;
  task->effort = resistance->insisted < 6 ? (resistance->insisted + 1) / 2 : 3;
  task->max_work <<= 2 * task->effort;
  resistance->insisted++;
  return true;
}

static bool plan_exploring(struct search *search, struct flight *flight) {
  struct task *task = &flight->task;
  choose_arm(search, flight);
  if (!flight->arm) return false;
  struct stock *stock = &search->corpus->stocks.items[flight->line];
  if (!plan_insisting(search, flight))
    (task->kind == TASK_SOLVE ? corpus_plan_solve : corpus_plan_mutate)(stock, task);
  if (task->kind == TASK_SOLVE) task->max_work *= 4;
  /* An arm that had nothing to do has saved up no turns. */
  search->clock = flight->arm->clock = fmax(flight->arm->clock, search->clock);
  flight->advance = SLICE_WORK * pace_of(search, flight);
  flight->arm->clock += flight->advance;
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

/* False if there is nothing to plan until more has been absorbed. */
static bool plan(struct search *search, struct flight *flight) {
  uint64_t budget = search->workspace->settings->runs;
  uint64_t left = budget ? budget - search->promised_runs : UINT64_MAX;
  if (!left || clock_seconds() >= search->deadline || process_interrupted()) return false;
  struct task *task = &flight->task;
  *flight =
      (struct flight){.task = {.job = {.run = run_task, .context = flight},
                               .workspace = search->workspace,
                               .solver = search->solver,
                               .tools = search->tools,
                               .knowledge = task->knowledge,
                               .rng = {rng_next(&search->rng)},
                               .max_work = (uint64_t)SLICE_WORK,
                               .deadline = search->deadline,
                               .may_retry_slow = search->slow_work <= search->work / SLOW_SHARE}};
  uint64_t for_leaks = FREE_LEAK_SEARCHES * PRICE_LEAK_CHECK + search->work / LEAK_SHARE;
  task->max_leak_work = for_leaks > search->leak_work ? for_leaks - search->leak_work : 0;
  if (!plan_seeding(search, flight) && !plan_exploring(search, flight)) return false;
  uint64_t usual = task->kind == TASK_MUTATE ? 32 + budget / 100 : BATCH_MAX_RUNS;
  task->max_runs = budget && usual < left ? usual : left;
  if (budget) search->promised_runs += task->max_runs;
  const struct line *line = &search->lines[flight->line];
  task->input = search->corpus->stocks.items[flight->line].input;
  task->in_place = search->snapshots && line->forks <= 16 + line->runs_in_place * 3 / 4;
  allow_for_slowness(task, line->slowness);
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

static void reward(struct search *search, const struct flight *flight, double worth) {
  struct arm *arm = flight->arm;
  double work = (double)flight->task.work;
  if (search->workspace->settings->runs)
    work = fmax(work, (double)flight->task.stats.runs * RUN_PRICE_WHEN_COUNTED);
  else
    work = flight->seconds * 1e9;
  double kept = exp(-work / YIELD_MEMORY_WORK);
  arm->yield = arm->yield * kept + worth;
  arm->work = arm->work * kept + work;
  arm->clock += work * pace_of(search, flight) - flight->advance;
}

/* Keeps a few, the later ones from inputs that have none yet. */
static void keep_slow(struct search *search, struct input *input, struct bytes *bytes) {
  size_t of_input = 0;
  VEC_EACH (slow, &search->slow)
    of_input += slow->input == input;
  if (search->slow.count >= MAX_SLOW_SUSPECTS + !of_input) return;
  VEC_PUSH(&search->slow, (struct seed){input, xmemdup(bytes, sizeof *bytes)});
  *bytes = (struct bytes){0};
}

static void free_results(struct task *task) {
  VEC_EACH (find, &task->finds) {
    bytes_free(&find->bytes);
    VEC_FREE(&find->hits);
  }
  VEC_EACH (step, &task->steps)
    bytes_free(step);
  VEC_EACH (slow, &task->slow)
    bytes_free(slow);
  VEC_FREE(&task->finds);
  VEC_FREE(&task->steps);
  VEC_FREE(&task->slow);
  VEC_FREE(&task->new_tokens);
  VEC_FREE(&task->resisted);
  VEC_FREE(&task->losses);
  VEC_FREE(&task->fields);
}

static void absorb(struct search *search, struct flight *flight) {
  struct task *task = &flight->task;
  struct line *line = &search->lines[flight->line];
  double worth = corpus_absorb(search->corpus, &search->corpus->stocks.items[flight->line], task);
  worth += (double)suspects_merge(&search->exploration->suspects, &task->suspects);
  if (flight->arm) reward(search, flight, worth);
  /* New ground is traced soon, however dear the last trace was. */
  if (search->corpus->stocks.items[flight->line].promising)
    line->arms[TASK_SOLVE].clock = fmin(line->arms[TASK_SOLVE].clock, search->clock + TURN / 4);
  VEC_EACH (slow, &task->slow)
    keep_slow(search, task->input, slow);
  VEC_EACH (loss, &task->losses)
    obstacles_add_loss(&search->obstacles, *loss);
  if (task->in_place) line->runs_in_place += task->stats.runs, line->forks += task->forks;
  if (search->workspace->settings->runs) {
    /* A task that could make no candidate still uses a run, so that the budget does run out. */
    search->promised_runs -= task->max_runs - (task->stats.runs ? task->stats.runs : 1);
  }
  if (!search->workspace->settings->runs && task->kind != TASK_INSIST)
    line->slowness =
        sqrt(line->slowness * fmax(1, flight->seconds * 1e9 / ((double)task->work + PRICE_TRACE)));
  search->work += task->work;
  search->slow_work += task->slow_work;
  search->leak_work += task->leak_work;
  task->input->runs += task->stats.runs;
  task->input->seconds += flight->seconds;
  add_stats(&search->results->stats, &task->stats);
  free_results(task);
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

static void note_seeding(struct search *search) {
  search->seeded_directions = search->corpus->directions;
  search->seeded_finds = search->corpus->finds;
}

/* A fuzzer's file could be meant for any reader, so one input of each family gets it. */
static void import(const struct bytes *content, void *context) {
  struct search *search = context;
  struct table served = {0};
  for (size_t i = 0; i < search->corpus->stocks.count; i++) {
    struct input *input = search->corpus->stocks.items[i].input;
    if (input->shape.kind == INPUT_CONSTANT || table_get(&served, input->family)) continue;
    struct bytes fitted = bytes_copy(content->data, content->size);
    if (!input_fit(input, &fitted)) {
      bytes_free(&fitted);
      continue;
    }
    if (fitted.size == content->size) table_add(&served, input->family);
    struct bytes *kept = xmemdup(&fitted, sizeof fitted);
    VEC_PUSH(&search->imported, kept);
    VEC_PUSH(&search->lines[i].seeds, (struct seed){input, kept});
    search->seeding = 0;
  }
  table_free(&served);
}

/* With --runs the clock may play no part, so files are taken in only at the start. */
static void share_corpus(struct search *search) {
  double now = clock_seconds();
  if (now >= search->next_poll) {
    exchange_poll(search->exchange, import, search);
    search->next_poll = search->workspace->settings->runs
                            ? INFINITY
                            : now + fmax(POLL_SECONDS, POLL_SHARE * (clock_seconds() - now));
  }
  for (; search->exported < search->corpus->all.count; search->exported++) {
    const struct entry *entry = search->corpus->all.items[search->exported];
    if (!entry->is_step && entry->input->shape.kind != INPUT_CONSTANT)
      exchange_give(search->exchange, &entry->bytes);
  }
}

static void run_tasks(struct search *search) {
  size_t jobs = search->workspace->settings->jobs, window = jobs == 1 ? 1 : TASKS_PER_THREAD * jobs;
  struct flight *flights = xcalloc(window, sizeof *flights);
  for (size_t i = 0; i < window; i++)
    flights[i].task.knowledge = knowledge_create(search->corpus->knowledge.site_count);
  for (size_t planned = 0, absorbed = 0;; absorbed++) {
    share_corpus(search);
    for (; planned - absorbed < window && plan(search, &flights[planned % window]); planned++)
      pool_submit(search->workspace->pool, &flights[planned % window].task.job);
    if (planned == absorbed) break;
    struct flight *flight = &flights[absorbed % window];
    pool_wait(search->workspace->pool, &flight->task.job);
    absorb(search, flight);
    if (flight->task.kind == TASK_SEED && search->clock == 0) note_seeding(search);
    show_progress(search);
  }
  report_progress_end(stdout);
  for (size_t i = 0; i < window; i++)
    knowledge_free(&flights[i].task.knowledge);
  free(flights);
}

/* With more inputs than there is time for, the order of their first turns matters. Those that add
 * nothing to an earlier one wait, the longer the more of their family there are, and so do those
 * far from a change. A number has few values that matter, so it starts as if it had already had its
 * turns and yielded nothing. */
static void start_arms(const struct search *search, const struct stock *stock, struct arm arms[2]) {
  bool is_number = stock->input->shape.kind == INPUT_CONSTANT;
  double clock = TURN * ((double)stock->rank / RANKS_PER_TURN + is_number);
  if (search->results->changes.files.count)
    clock = (clock + TURN) / changes_favour(stock->nearness);
  double work = is_number ? YIELD_MEMORY_WORK : 0;
  arms[TASK_SOLVE] = (struct arm){clock, 0, work};
  arms[TASK_MUTATE] = (struct arm){
      (is_number ? 16 : 1) * clock + TURN / 8 / changes_favour(stock->nearness), 0, 8 * work};
}

static void make_lines(struct search *search, const inputs_t *inputs, const seeds_t *seeds) {
  search->lines = xcalloc(search->corpus->stocks.count, sizeof *search->lines);
  for (size_t i = 0; i < search->corpus->stocks.count; i++) {
    const struct stock *stock = &search->corpus->stocks.items[i];
    *table_at(&search->line_of, stock->input->id) = i;
    const struct baseline *baseline = &stock->input->baselines[MODE_PLAIN];
    double slowness = baseline->wall_ms * 1e6 /
                      (double)(PRICE_CHECK + price_of_run(stock->input, baseline->cost));
    search->lines[i].slowness = search->workspace->settings->runs ? 1 : fmax(1, slowness);
    start_arms(search, stock, search->lines[i].arms);
  }
  VEC_EACH (input, inputs)
    if (!(*input)->skip_reason && (!input_leads(*input) || task_wants_original(*input)))
      VEC_PUSH(&search->lines[table_get(&search->line_of, (*input)->leader->id)].seeds,
               (struct seed){(*input)->leader, &(*input)->original});
  VEC_EACH (seed, seeds)
    VEC_PUSH(&search->lines[table_get(&search->line_of, seed->input->id)].seeds, *seed);
}

struct slow_checks {
  const struct search *search;
  suspects_t found[MAX_SLOW_SUSPECTS + 1];
};

static void check_slow(void *context, size_t index) {
  struct slow_checks *checks = context;
  struct seed slow = checks->search->slow.items[index];
  if (!process_interrupted())
    verdict_check_limits(checks->search->workspace, slow.input, slow.bytes, &checks->found[index]);
  bytes_free((struct bytes *)slow.bytes);
  free((void *)slow.bytes);
}

static void finish(struct search *search) {
  struct results *results = search->results;
  results->stats.seconds = clock_seconds() - search->start;
  struct jigsaw_stats solver = jigsaw_stats(search->solver);
  results->stats.shapes_compiled = solver.shapes_compiled;
  results->stats.compiled_candidates = solver.compiled_candidates;
  results->stats.instruction_set = solver.instruction_set;
  obstacles_report(&search->obstacles, search->corpus, search->workspace, results);

  struct slow_checks checks = {.search = search};
  pool_for(search->workspace->pool, search->slow.count, check_slow, &checks);
  for (size_t i = 0; i < search->slow.count; i++)
    suspects_merge(&search->exploration->suspects, &checks.found[i]);
}

struct exploration search_run(const struct workspace *workspace, const inputs_t *inputs,
                              const seeds_t *seeds, struct results *results) {
  const struct settings *settings = workspace->settings;
  struct exploration exploration = {0};
  uint32_t site_count = sites_count(workspace->sites[FLAVOUR_EXPLORED]);
  corpus_init(&exploration.corpus, inputs, site_count,
              changes_rate_sites(workspace, &results->changes, site_count));
  struct search search = {.workspace = workspace,
                          .results = results,
                          .exploration = &exploration,
                          .corpus = &exploration.corpus,
                          .solver = jigsaw_create(workspace->pool),
                          .tools = xcalloc(settings->jobs, sizeof *search.tools),
                          .rng = {hash_number(settings->shard.index, settings->seed)},
                          .start = clock_seconds(),
                          .exchange = exchange_open(&settings->corpus),
                          .solves = !settings_list_has(&settings->without, "solver"),
                          .mutates = !settings_list_has(&settings->without, "mutation"),
                          .snapshots = !settings_list_has(&settings->without, "snapshots")};
  search.deadline = settings->runs ? INFINITY : search.start + settings->time_s;
  corpus_add_originals(search.corpus);
  note_seeding(&search);
  make_lines(&search, inputs, seeds);
  run_tasks(&search);
  finish(&search);

  for (size_t i = 0; i < settings->jobs; i++) {
    trace_copy_free(&search.tools[i].trace);
    bytes_free(&search.tools[i].candidates.bytes);
  }
  for (size_t i = 0; i < exploration.corpus.stocks.count; i++)
    VEC_FREE(&search.lines[i].seeds);
  VEC_FREE(&search.slow);
  exchange_close(search.exchange, &results->warnings);
  VEC_EACH (bytes, &search.imported) {
    bytes_free(*bytes);
    free(*bytes);
  }
  VEC_FREE(&search.imported);
  obstacles_free(&search.obstacles);
  table_free(&search.line_of);
  free(search.lines);
  free(search.tools);
  jigsaw_destroy(search.solver);
  return exploration;
}

void exploration_free(struct exploration *exploration) {
  corpus_free(&exploration->corpus);
  suspects_free(&exploration->suspects);
}
