/* Usage: bench-solver PROGRAM PRELOAD TRACE CORPUS...
 *
 * Measures the solver on the queries that PROGRAM gives for each file of the corpora. Every row
 * starts a new solver, so preparing and compiling count. Times are CPU time, but for the threads.
 */
#include "bench/solver/baseline.h"
#include "bench/solver/record.h"
#include "common/process.h"
#include "jigsaw/chain.h"
#include "jigsaw/options.h"
#include "jigsaw/stages.h"

#include <stdio.h>
#include <time.h>

enum { SEED = 1, REPEATS = 5, SEARCHES = 100, SEARCH_EFFORT = 3 };

/* The statuses of all queries of one mode, in order. */
struct outcome {
  VEC(enum answer_status) statuses;
  size_t solved, refuted;
  double seconds;
};

static double cpu_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void solve(struct jigsaw *solver, const struct recording *recording, enum mode mode,
                  struct answer *answers) {
  size_t count = recording->queries[mode].count;
  jigsaw_solve(solver, &recording->path, recording->queries[mode].items, count, SEED, UINT64_MAX,
               answers);
  for (size_t i = 0; i < count; i++)
    free(answers[i].patches);
}

static struct outcome measure(const struct workload *workload, enum mode mode, bool z3_alone) {
  struct outcome outcome = {.seconds = -cpu_seconds()};
  struct jigsaw *solver = jigsaw_create(NULL);
  VEC_EACH (recording, &workload->recordings) {
    struct answer *answers = xcalloc(recording->queries[mode].count, sizeof *answers);
    if (z3_alone)
      baseline_solve(recording, mode, answers);
    else
      solve(solver, recording, mode, answers);
    for (size_t i = 0; i < recording->queries[mode].count; i++) {
      VEC_PUSH(&outcome.statuses, answers[i].status);
      outcome.solved += answers[i].status == ANSWER_SOLVED;
      outcome.refuted += answers[i].status == ANSWER_UNSATISFIABLE;
    }
    free(answers);
  }
  jigsaw_destroy(solver);
  outcome.seconds += cpu_seconds();
  return outcome;
}

static double print_outcome(const char *name, const struct outcome *outcome) {
  double rate = (double)outcome->solved / outcome->seconds;
  printf("  %-18s %7zu solved %7zu refuted %8.3f s %9.0f solved a second\n", name, outcome->solved,
         outcome->refuted, outcome->seconds, rate);
  return rate;
}

static void compare_with_z3(const struct workload *workload, enum mode mode) {
  struct outcome chain = measure(workload, mode, false), z3 = measure(workload, mode, true);
  size_t both = 0, disagreements = 0;
  for (size_t i = 0; i < z3.statuses.count && i < chain.statuses.count; i++) {
    enum answer_status ours = chain.statuses.items[i], theirs = z3.statuses.items[i];
    both += ours == ANSWER_SOLVED && theirs == ANSWER_SOLVED;
    disagreements += ours != theirs && ours != ANSWER_UNKNOWN && theirs != ANSWER_UNKNOWN;
  }
  printf("%s: %zu queries\n", mode == MODE_NESTED ? "Nested" : "Last branch", z3.statuses.count);
  double ratio = print_outcome("chain without Z3", &chain);
  ratio /= print_outcome("Z3 alone", &z3);
  printf("  %.1f times Z3; %.1f%% of what Z3 solved is solved without it\n", ratio,
         100.0 * (double)both / (double)z3.solved);
  if (disagreements) die("the chain and Z3 contradict each other on %zu queries", disagreements);
  VEC_FREE(&chain.statuses);
  VEC_FREE(&z3.statuses);
}

struct searching {
  struct chain *chain;
  unsigned searches;
  double seconds, candidates;
};

/* Repeats the searches on the chain's last problem. The first time only compiles its shapes. */
static void time_search(struct searching *searching) {
  struct problem *problem = &searching->chain->problem;
  struct kernels *kernels = &problem->kernels;
  problem->effort = SEARCH_EFFORT;
  for (int timed = 0; timed < 2; timed++) {
    problem->rng.state = SEED;
    kernels->compiled = 0;
    double start = cpu_seconds();
    if (stage_enumerate(problem) == VERDICT_UNKNOWN) stage_descend(problem);
    searching->seconds += timed * (cpu_seconds() - start);
    searching->candidates += timed * (double)kernels->compiled;
  }
  searching->searches++;
}

/* On the first queries that inversion leaves to the search. */
static double search_rate(const struct workload *workload, enum instruction_set set) {
  struct jit *jit = jit_create(set, JIT_ALWAYS), *none = jit_create(set, JIT_NEVER);
  struct searching searching = {.chain = chain_create(jit)};
  struct chain *scout = chain_create(none);
  struct survey survey = {0};
  VEC_EACH (recording, &workload->recordings) {
    const struct query *queries = recording->queries[MODE_NESTED].items;
    size_t count = recording->queries[MODE_NESTED].count;
    survey_take(&survey, &recording->path, queries, count);
    for (size_t i = 0; i < count && searching.searches < SEARCHES; i++) {
      struct answer answer = chain_answer(scout, &survey, queries[i], SEED);
      free(answer.patches);
      if (answer.stage != STAGE_SEARCH || answer.status != ANSWER_UNKNOWN) continue;
      free(chain_answer(searching.chain, &survey, queries[i], SEED).patches);
      time_search(&searching);
    }
  }
  survey_free(&survey);
  chain_destroy(scout);
  chain_destroy(searching.chain);
  jit_destroy(jit);
  jit_destroy(none);
  double rate = searching.candidates / searching.seconds;
  printf("  %-18s %7.1f million candidates a second, in %u searches\n", instruction_set_name(set),
         rate / 1e6, searching.searches);
  return rate;
}

static void compare_lanes(const struct workload *workload) {
  printf("Compiled code inside the search\n");
  double scalar = search_rate(workload, SET_SCALAR);
  printf("  %.1f times scalar\n", search_rate(workload, instruction_set_detect()) / scalar);
}

struct threading {
  const struct workload *workload;
  struct jigsaw *solver;
};

static void solve_recording(void *context, size_t index) {
  const struct threading *threading = context;
  const struct workload *workload = threading->workload;
  const struct recording *recording =
      &workload->recordings.items[index % workload->recordings.count];
  struct answer *answers = xcalloc(recording->queries[MODE_NESTED].count, sizeof *answers);
  solve(threading->solver, recording, MODE_NESTED, answers);
  free(answers);
}

static double wall_seconds(const struct workload *workload, unsigned threads) {
  struct pool *pool = pool_create(threads);
  struct threading threading = {workload, jigsaw_create(pool)};
  double start = clock_seconds();
  pool_for(pool, REPEATS * workload->recordings.count, solve_recording, &threading);
  double seconds = clock_seconds() - start;
  jigsaw_destroy(threading.solver);
  pool_destroy(pool);
  return seconds;
}

static void compare_threads(const struct workload *workload) {
  double one = wall_seconds(workload, 1), two = wall_seconds(workload, 2);
  printf("Nested queries %d times over, by the clock\n"
         "  %.3f s on one thread, %.3f s on two: %.2f times\n",
         REPEATS, one, two, one / two);
}

int main(int argc, char **argv) {
  if (argc < 5) die("usage: bench-solver PROGRAM PRELOAD TRACE CORPUS...");
  setvbuf(stdout, NULL, _IOLBF, 0);
  struct workload workload = {0};
  for (int i = 4; i < argc; i++)
    record_corpus(&workload, &(struct recorder){argv[1], argv[2], argv[3]}, argv[i]);
  if (!workload.recordings.count) die("the corpora have no files");
  printf("%zu inputs\n", workload.recordings.count);
  for (enum mode mode = 0; mode < MODE_COUNT; mode++)
    compare_with_z3(&workload, mode);
  compare_lanes(&workload);
  compare_threads(&workload);
  workload_free(&workload);
  return 0;
}
