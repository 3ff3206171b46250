/* Seeds are taken a few at a time. Each of them is traced, solved and tried by itself, against what
 * was known when its group began, and their finds are merged in order. So the threads change
 * nothing.
 */
#include "engine/export/boundaries.h"

#include "engine/execute/fork_points.h"
#include "engine/execute/work.h"
#include "engine/export/boundary_queries.h"
#include "engine/export/goals.h"
#include "support/hash.h"
#include "support/process.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

struct finder {
  const struct export_options *options;
  struct jigsaw *solver;
  struct open_boundaries open;
  size_t seeds_left;
  uint64_t work_left;
  cases_t cases;
};

struct neighbour {
  struct bytes bytes;
  uint64_t distance;   /* from its seed */
  size_t order;        /* among the seed's neighbours, as they were made */
  VEC(uint32_t) sites; /* the open boundaries that it reaches, if it is to be kept */
};

struct attempt {
  const struct finder *finder;
  struct target *target;
  const struct bytes *seed;
  uint64_t max_work, work, cost_limit;
  struct boundary_plan plan;
  VEC(struct neighbour) neighbours;
  struct table made, reached; /* the hashes of those, and the keys of their goals */
};

static const struct sites *coverage_sites(const struct finder *finder) {
  return finder->options->sites.of[VARIANT_COVERAGE];
}

/* A changed byte counts 1, and much more if it is one that a reader of the test cannot read. */
static void add_neighbour(struct attempt *attempt, const struct bytes *bytes) {
  const struct bytes *seed = attempt->seed;
  if (bytes_equal(bytes, seed) || !table_add(&attempt->made, bytes_hash(bytes, 0))) return;
  struct neighbour neighbour = {bytes_copy(bytes->data, bytes->size),
                                .order = attempt->neighbours.count};
  for (size_t i = 0; i < bytes->size; i++)
    if (i >= seed->size || bytes->data[i] != seed->data[i])
      neighbour.distance += isprint(bytes->data[i]) ? 1 : BOUNDARY_UNPRINTABLE_DISTANCE;
  VEC_PUSH(&attempt->neighbours, neighbour);
}

static struct run run_candidate(struct attempt *attempt, enum mode mode, const struct bytes *bytes,
                                struct run_options options) {
  static const uint64_t work_per_run[MODE_COUNT] = {[MODE_TRACED] = WORK_PER_TRACE,
                                                    [MODE_SANITIZER] = WORK_PER_SANITIZED_RUN,
                                                    [MODE_COVERAGE] = WORK_PER_FORK};
  struct run run = executor_run(executors_current(attempt->finder->options->executors),
                                attempt->target, mode, bytes, options);
  attempt->work += options.flags & BATCH_IN_PLACE ? WORK_PER_BATCH : work_per_run[mode];
  attempt->work +=
      run.result.outcome > OUTCOME_DROPPED && !run.result.cost
          ? WORK_PER_KILL
          : work_of_run(attempt->target->input, WORK_COVERAGE_FACTOR * run.result.cost);
  return run;
}

static void solve(struct attempt *attempt) {
  const struct finder *finder = attempt->finder;
  const struct input *input = attempt->target->input;
  struct traced_candidate traced = {input,
                                    .bytes = bytes_copy(attempt->seed->data, attempt->seed->size)};
  struct run run = run_candidate(attempt, MODE_TRACED, attempt->seed,
                                 (struct run_options){.node_limit = BOUNDARY_MAX_NODES});
  struct trace_copy trace = {0};
  /* How far a killed run got depends on the clock. */
  if (outcome_is_normal(run.result.outcome)) {
    answers_load_trace(&traced, run.trace, &trace);
    attempt->work += trace.exprs.count * WORK_PER_NODE;
    attempt->cost_limit = RUN_COST_FACTOR * run.result.cost + RUN_COST_ALLOWANCE / RUN_COST_FACTOR;
    attempt->plan = boundary_plan_make(
        &finder->open, finder->options->sites.of[VARIANT_INSTRUMENTED], input, &trace);
  }
  size_t count = attempt->plan.asked.queries.count;
  struct answer *answers =
      count ? answers_solve(finder->solver, &traced, &trace, &attempt->plan.asked,
                            bytes_hash(attempt->seed, 0), attempt->max_work / 2)
            : NULL;
  struct bytes candidate = {0};
  for (size_t i = 0; i < count; i++) {
    attempt->work += answers[i].work;
    if (answers_apply(&traced, &answers[i], &candidate)) add_neighbour(attempt, &candidate);
    free(answers[i].patches);
  }
  free(answers);
  bytes_free(&candidate);
  bytes_free(&traced.bytes);
  trace_copy_free(&trace);
}

/* Many comparisons are of a length or a count, which the trace may not tie to the input. */
static void resize(struct attempt *attempt) {
  const struct bytes *seed = attempt->seed;
  const struct input *input = attempt->target->input;
  struct bytes candidate = {0};
  for (size_t size = seed->size - MIN(seed->size, BOUNDARY_MAX_CUT_BYTES);
       !input->kind->is_sequence && size <= seed->size + BOUNDARY_MAX_ADDED_BYTES; size++) {
    candidate.size = 0;
    bytes_append(&candidate, bytes_text(seed), seed->size);
    answers_grow(&candidate, size);
    if (input_fit(input, &candidate)) add_neighbour(attempt, &candidate);
  }
  bytes_free(&candidate);
}

/* Lists the open boundaries that it reaches, but for those of a nearer neighbour. */
static bool measure(struct attempt *attempt, struct neighbour *neighbour, bool in_place) {
  struct run run = run_candidate(attempt, MODE_COVERAGE, &neighbour->bytes,
                                 (struct run_options){.flags = in_place ? BATCH_IN_PLACE : 0,
                                                      .cost_limit = attempt->cost_limit});
  neighbour->sites.count = 0;
  for (uint32_t i = 0; outcome_is_normal(run.result.outcome) && i < run.boundary_count; i++) {
    uint64_t key = goal_key(coverage_sites(attempt->finder), run.boundaries[i].site);
    if (table_get(&attempt->finder->open.keys, key) && !table_get(&attempt->reached, key))
      VEC_PUSH(&neighbour->sites, run.boundaries[i].site);
  }
  return neighbour->sites.count;
}

static bool runs_cleanly(struct attempt *attempt, const struct bytes *bytes) {
  struct run run = run_candidate(attempt, MODE_SANITIZER, bytes, (struct run_options){0});
  return run.result.outcome <= OUTCOME_EXITED && !*run.sanitizer_output;
}

static int by_distance(const void *first, const void *second) {
  const struct neighbour *a = first, *b = second;
  if (a->distance != b->distance) return a->distance < b->distance ? -1 : 1;
  return (a->order > b->order) - (a->order < b->order);
}

/* Only a forked run is believed, not one in place. */
static void try_seed(void *context, size_t index) {
  struct attempt *attempt = (struct attempt *)context + index;
  bool in_place = attempt->finder->options->snapshots && !attempt->target->from_start;
  solve(attempt);
  if (attempt->cost_limit) resize(attempt);
  VEC_SORT(&attempt->neighbours, by_distance);
  VEC_EACH (neighbour, &attempt->neighbours) {
    if (attempt->work > attempt->max_work) break;
    if ((in_place && !measure(attempt, neighbour, true)) || !measure(attempt, neighbour, false) ||
        !runs_cleanly(attempt, &neighbour->bytes))
      neighbour->sites.count = 0;
    VEC_EACH (site, &neighbour->sites)
      table_add(&attempt->reached, goal_key(coverage_sites(attempt->finder), *site));
  }
}

static void merge(struct finder *finder, struct attempt *attempt) {
  VEC_EACH (neighbour, &attempt->neighbours) {
    size_t open_before = finder->open.count;
    VEC_EACH (site, &neighbour->sites)
      open_boundaries_set(&finder->open, coverage_sites(finder), *site, false);
    if (finder->open.count < open_before)
      cases_add(&finder->cases,
                (struct target_candidate){attempt->target, .bytes = &neighbour->bytes}, NULL, NULL);
    bytes_free(&neighbour->bytes);
    VEC_FREE(&neighbour->sites);
  }
  finder->work_left -= MIN(finder->work_left, attempt->work);
  finder->seeds_left--;
  boundary_plan_finish(&attempt->plan, &finder->open);
  VEC_FREE(&attempt->neighbours);
  table_free(&attempt->made);
  table_free(&attempt->reached);
}

static bool has_work(const struct finder *finder) {
  return finder->open.count && finder->work_left && !process_interrupted();
}

/* A seed may use several times its share of what is left, since most need far less. */
static void try_seeds(struct finder *finder, const struct target_candidate *seeds, size_t count) {
  for (size_t first = 0; first < count && has_work(finder); first += BOUNDARY_SEEDS_AT_ONCE) {
    struct attempt attempts[BOUNDARY_SEEDS_AT_ONCE];
    size_t size = MIN(count - first, BOUNDARY_SEEDS_AT_ONCE);
    uint64_t share = finder->work_left / finder->seeds_left * BOUNDARY_SHARE_FACTOR;
    for (size_t i = 0; i < size; i++)
      attempts[i] = (struct attempt){finder, seeds->target, seeds[first + i].bytes,
                                     .max_work = MIN(share, BOUNDARY_WORK / BOUNDARY_LEAST_SEEDS)};
    pool_for(finder->options->executors->pool, size, try_seed, attempts);
    for (size_t i = 0; i < size; i++)
      merge(finder, &attempts[i]);
  }
}

struct opening {
  const struct executors *executors;
  enum mode mode;
  bool is_reached;
};

static void calibrate(struct target *target, void *context) {
  struct opening *opening = context;
  opening->is_reached = true;
  if (!target->baselines[opening->mode].known)
    executor_calibrate(executors_current(opening->executors), target, opening->mode,
                       (struct run_options){.node_limit = CALIBRATION_NODES});
}

static bool open_fork_point(const struct executors *executors, struct target *target,
                            enum mode mode) {
  struct opening opening = {executors, .mode = mode};
  fork_points_visit(executors->sandbox, (struct target_group){&target, 1}, mode, calibrate,
                    &opening, NULL);
  return opening.is_reached;
}

static void try_target(struct finder *finder, const struct target_candidate *seeds, size_t count) {
  const struct executors *executors = finder->options->executors;
  struct target *target = seeds->target;
  size_t seeds_after = finder->seeds_left - count;
  bool was_open = target->fork_points[MODE_COVERAGE] >= 0;
  if (open_fork_point(executors, target, MODE_TRACED) &&
      open_fork_point(executors, target, MODE_COVERAGE))
    try_seeds(finder, seeds, count);
  fork_point_close(executors_current(executors), target, MODE_TRACED);
  if (!was_open) fork_point_close(executors_current(executors), target, MODE_COVERAGE);
  finder->work_left -= MIN(finder->work_left, BOUNDARY_WORK_PER_TARGET);
  finder->seeds_left = seeds_after;
}

/* Sequences come last, as a test is better made from one of the project's own. Within a target, the
 * unchanged input is first, and then the shortest. */
static int by_target_and_size(const void *first, const void *second) {
  const struct target_candidate *a = first, *b = second;
  const struct input *x = a->target->input, *y = b->target->input;
  const uint64_t keys[][2] = {{x->kind->is_sequence, y->kind->is_sequence},
                              {x->id, y->id},
                              {a->bytes != &x->original, b->bytes != &y->original},
                              {a->bytes->size, b->bytes->size}};
  for (size_t i = 0; i < COUNT_OF(keys); i++)
    if (keys[i][0] != keys[i][1]) return keys[i][0] < keys[i][1] ? -1 : 1;
  return memcmp(bytes_text(a->bytes), bytes_text(b->bytes), a->bytes->size);
}

/* No call can be made to fail in a traced run, so a seed's failure is left out. */
static target_candidates_t arrange(const target_candidates_t *seeds) {
  target_candidates_t all = {0};
  struct table seen = {0};
  VEC_EACH (seed, seeds) {
    const struct input *input = seed->target->input;
    const struct bytes *both[] = {&input->original, seed->bytes};
    for (size_t i = 0; i < COUNT_OF(both); i++)
      if (table_add(&seen, bytes_hash(both[i], input->id)))
        VEC_PUSH(&all, (struct target_candidate){seed->target, .bytes = both[i]});
  }
  table_free(&seen);
  VEC_SORT(&all, by_target_and_size);
  return all;
}

cases_t boundaries_find(const struct export_options *options, const target_candidates_t *seeds,
                        const struct table *reached,
                        bool (*wanted)(void *context, const struct site_info *site),
                        void *context) {
  target_candidates_t all = arrange(seeds);
  struct finder finder = {options, jigsaw_create(options->executors->pool), .seeds_left = all.count,
                          .work_left = BOUNDARY_WORK};
  const struct sites *sites = coverage_sites(&finder);
  for (uint32_t site = 0; site < sites_count(sites); site++) {
    const struct site_info *info = sites_at(sites, site);
    if (info->kind == SITE_BOUNDARY && !table_get(reached, goal_key(sites, site)) &&
        (!wanted || wanted(context, info)))
      open_boundaries_set(&finder.open, sites, site, true);
  }
  for (size_t first = 0, end = 0; first < all.count && has_work(&finder); first = end) {
    while (end < all.count && all.items[end].target == all.items[first].target)
      end++;
    try_target(&finder, all.items + first, end - first);
  }
  jigsaw_destroy(finder.solver);
  open_boundaries_free(&finder.open);
  VEC_FREE(&all);
  return finder.cases;
}
