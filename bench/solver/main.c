/* Usage: bench-solver z3|search PROGRAM PRELOAD TRACE CORPUS ONE_IN
 *
 * Measures the solver on the queries that PROGRAM gives for each file of the corpus: against Z3, or
 * with more lanes and threads against fewer. It prints lines of JSON. Every row starts a new
 * solver, so preparing and compiling count. Times are CPU time, but for the threads. */
#include "bench/solver/baseline.h"
#include "bench/solver/record.h"
#include "jigsaw/stages/brute_force.h"
#include "jigsaw/stages/chain.h"
#include "jigsaw/stages/gradient_descent.h"
#include "support/process.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

enum { SEED = 1, SEARCHES = 100, SEARCH_EFFORT = 3 };

/* The statuses of all queries of one mode, in order. */
struct outcome {
  VEC(enum answer_status) statuses;
  size_t solved;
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
    }
    free(answers);
  }
  jigsaw_destroy(solver);
  outcome.seconds += cpu_seconds();
  return outcome;
}

static void compare_with_z3(const struct workload *workload, enum mode mode) {
  struct outcome chain = measure(workload, mode, false), z3 = measure(workload, mode, true);
  size_t both = 0, disagreements = 0;
  for (size_t i = 0; i < z3.statuses.count && i < chain.statuses.count; i++) {
    enum answer_status ours = chain.statuses.items[i], theirs = z3.statuses.items[i];
    both += ours == ANSWER_SOLVED && theirs == ANSWER_SOLVED;
    disagreements += ours != theirs && ours != ANSWER_UNKNOWN && theirs != ANSWER_UNKNOWN;
  }
  printf("{\"row\": \"%s\", \"inputs\": %zu, \"queries\": %zu, \"solved\": %zu, \"seconds\": %f, "
         "\"z3_solved\": %zu, \"z3_seconds\": %f, \"both\": %zu}\n",
         mode == MODE_NESTED ? "Nested" : "Last branch", workload->recordings.count,
         z3.statuses.count, chain.solved, chain.seconds, z3.solved, z3.seconds, both);
  if (disagreements) die("the chain and Z3 contradict each other on %zu queries", disagreements);
  VEC_FREE(&chain.statuses);
  VEC_FREE(&z3.statuses);
}

struct searching {
  struct jit *jit;
  struct chain *chain;
  double seconds, candidates;
};

/* Repeats the searches on the chain's last problem. The first time only compiles its kernels. */
static void time_search(struct searching *searching) {
  struct problem *problem = &searching->chain->problem;
  struct kernels *kernels = &problem->kernels;
  problem->effort = SEARCH_EFFORT;
  for (int timed = 0; timed < 2; timed++) {
    problem->rng.state = SEED;
    kernels->compiled = 0;
    double start = cpu_seconds();
    if (stage_enumerate(problem) == RESULT_UNKNOWN) stage_gradient_descent(problem);
    searching->seconds += timed * (cpu_seconds() - start);
    searching->candidates += timed * (double)kernels->compiled;
  }
}

/* On the first queries that inversion leaves to the search. The instruction sets take turns. */
static void measure_lanes(const struct workload *workload) {
  struct searching sides[SET_COUNT], *end = sides;
  for (enum instruction_set set = SET_SCALAR; set <= instruction_set_detect(); set++) {
    if (set == SET_SSE2) continue;
    struct jit *jit = jit_create(set, JIT_ALWAYS);
    *end++ = (struct searching){.jit = jit, .chain = chain_create(jit)};
  }
  struct jit *none = jit_create(instruction_set_detect(), JIT_NEVER);
  struct chain *screener = chain_create(none);
  struct path_index index = {0};
  unsigned searches = 0;
  VEC_EACH (recording, &workload->recordings) {
    const struct query *queries = recording->queries[MODE_NESTED].items;
    size_t count = recording->queries[MODE_NESTED].count;
    path_index_build(&index, &recording->path, queries, count);
    for (size_t i = 0; i < count && searches < SEARCHES; i++) {
      struct answer answer = chain_answer(screener, &index, queries[i], SEED);
      free(answer.patches);
      if (answer.stage != STAGE_SEARCH || answer.status != ANSWER_UNKNOWN) continue;
      searches++;
      for (struct searching *side = sides; side < end; side++) {
        free(chain_answer(side->chain, &index, queries[i], SEED).patches);
        time_search(side);
      }
    }
  }
  for (struct searching *side = sides; side < end; side++) {
    printf("{\"row\": \"lanes\", \"set\": \"%s\", \"candidates\": %.0f, \"seconds\": %f}\n",
           instruction_set_name(jit_set(side->jit)), side->candidates, side->seconds);
    chain_destroy(side->chain);
    jit_destroy(side->jit);
  }
  path_index_free(&index);
  chain_destroy(screener);
  jit_destroy(none);
}

struct threading {
  const struct workload *workload;
  struct jigsaw *solver;
};

static void solve_recording(void *context, size_t index) {
  const struct threading *threading = context;
  const struct workload *workload = threading->workload;
  const struct recording *recording = &workload->recordings.items[index];
  struct answer *answers = xcalloc(recording->queries[MODE_NESTED].count, sizeof *answers);
  solve(threading->solver, recording, MODE_NESTED, answers);
  free(answers);
}

static double wall_seconds(const struct workload *workload, unsigned threads) {
  struct pool *pool = pool_create(threads);
  struct threading threading = {workload, jigsaw_create(pool)};
  double start = clock_seconds();
  pool_for(pool, workload->recordings.count, solve_recording, &threading);
  double seconds = clock_seconds() - start;
  jigsaw_destroy(threading.solver);
  pool_destroy(pool);
  return seconds;
}

int main(int argc, char **argv) {
  if (argc != 7) die("usage: bench-solver z3|search PROGRAM PRELOAD TRACE CORPUS ONE_IN");
  setvbuf(stdout, NULL, _IOLBF, 0);
  struct workload workload = {.one_in = strtoull(argv[6], NULL, 10)};
  record_corpus(&workload, &(struct recorder){argv[2], argv[3], argv[4]}, argv[5]);
  if (!workload.recordings.count) die("%s has no files", argv[5]);
  if (strcmp(argv[1], "z3") == 0) {
    for (enum mode mode = 0; mode < MODE_COUNT; mode++)
      compare_with_z3(&workload, mode);
  } else {
    measure_lanes(&workload);
    for (unsigned threads = 1; threads <= 2; threads++)
      printf("{\"row\": \"threads\", \"threads\": %u, \"seconds\": %f}\n", threads,
             wall_seconds(&workload, threads));
  }
  workload_free(&workload);
  return 0;
}
