/* Seeds are taken a few at a time. Each is tried by itself, against what was known when its group
 * began, and their finds are merged in order. So the number of threads changes nothing. */
#include "engine/export/boundaries.h"

#include "engine/execute/fork_points.h"
#include "engine/export/boundaries/attempt.h"
#include "engine/export/goals.h"
#include "support/process.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

struct found_case {
  struct stored_case stored;
  size_t goal_count; /* of which it is the holder */
};

struct finder {
  struct boundary_search search;
  size_t seeds_left;
  uint64_t work_left;
  VEC(struct found_case) found;
};

typedef VEC(struct bytes) seeds_t;

static struct sites *coverage_sites(const struct finder *finder) {
  return finder->search.options->sites.of[VARIANT_COVERAGE];
}

static void open_goal(struct finder *finder, uint32_t site) {
  open_goals_set(&finder->search.open, coverage_sites(finder), site, true);
}

static void add_seed(struct finder *finder, seeds_t *seeds, const struct bytes *bytes) {
  VEC_PUSH(seeds, bytes_copy(bytes->data, bytes->size));
  finder->seeds_left++;
}

/* No passing test can be made of a seed that shows a fault. What it alone reaches is looked for
 * among its neighbours, so it is tried again. */
static void merge_seed(struct finder *finder, const struct attempt *attempt, seeds_t *seeds) {
  struct boundary_search *search = &finder->search;
  size_t open_before = search->open.count;
  VEC_EACH (site, &attempt->seed_sites) {
    uint64_t key = goal_key(coverage_sites(finder), *site);
    if (!attempt->seed_has_fault)
      table_add(&search->passed, key);
    else if (!table_get(&search->passed, key) && !table_get(&search->holders, key))
      open_goal(finder, *site);
  }
  if (search->open.count > open_before) add_seed(finder, seeds, attempt->seed);
}

static void merge_goals(struct finder *finder, struct target *target,
                        const struct neighbour *neighbour) {
  struct boundary_search *search = &finder->search;
  size_t held = 0;
  VEC_EACH (site, &neighbour->goals) {
    uint64_t key = goal_key(coverage_sites(finder), *site),
             *holder = table_at(&search->holders, key);
    if (!table_get(&search->open.keys, key) || (*holder && !neighbour->ends_well)) continue;
    if (*holder) finder->found.items[*holder - 1].goal_count--;
    *holder = finder->found.count + 1;
    held++;
    if (neighbour->ends_well) open_goals_set(&search->open, coverage_sites(finder), *site, false);
  }
  struct target_candidate candidate = {target, .bytes = &neighbour->bytes};
  if (held) VEC_PUSH(&finder->found, (struct found_case){case_create(candidate, NULL, NULL), held});
}

static void merge(struct finder *finder, struct attempt *attempt, seeds_t *seeds) {
  merge_seed(finder, attempt, seeds);
  VEC_EACH (neighbour, &attempt->neighbours)
    merge_goals(finder, attempt->target, neighbour);
  /* Another seed of the group may have taken the same step. */
  VEC_EACH (step, &attempt->steps)
    if (!table_get(&finder->search.open.tries, step->key)) add_seed(finder, seeds, &step->bytes);
  finder->work_left -= MIN(finder->work_left, attempt->work);
  finder->seeds_left--;
  boundary_plan_finish(&attempt->plan, &finder->search.open);
  attempt_free(attempt);
}

static bool has_work(const struct finder *finder) {
  return finder->work_left && !process_interrupted();
}

static void run_attempt(void *context, size_t index) {
  attempt_run((struct attempt *)context + index);
}

static void try_seeds(struct finder *finder, const struct target_candidate *given, size_t count) {
  seeds_t seeds = {0};
  finder->seeds_left -= count;
  for (size_t i = 0; i < count; i++)
    add_seed(finder, &seeds, given[i].bytes);
  for (size_t first = 0, size = 0; first < seeds.count && has_work(finder); first += size) {
    struct attempt attempts[BOUNDARY_SEEDS_AT_ONCE];
    struct bytes views[BOUNDARY_SEEDS_AT_ONCE]; /* since the list may move */
    uint64_t share = finder->work_left / finder->seeds_left * BOUNDARY_SHARE_FACTOR;
    size = MIN(seeds.count - first, BOUNDARY_SEEDS_AT_ONCE);
    for (size_t i = 0; i < size; i++) {
      views[i] = seeds.items[first + i];
      attempts[i] = (struct attempt){&finder->search, given->target, &views[i],
                                     MIN(share, BOUNDARY_WORK / BOUNDARY_LEAST_SEEDS),
                                     .is_step = first + i >= count};
    }
    pool_for(finder->search.options->executors->pool, size, run_attempt, attempts);
    for (size_t i = 0; i < size; i++)
      merge(finder, &attempts[i], &seeds);
  }
  VEC_EACH (seed, &seeds)
    bytes_free(seed);
  VEC_FREE(&seeds);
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
  fork_points_visit(executors->sandbox, (struct target_group){&target, 1}, mode, INFINITY,
                    calibrate, &opening);
  return opening.is_reached;
}

static void try_target(struct finder *finder, const struct target_candidate *seeds, size_t count) {
  const struct executors *executors = finder->search.options->executors;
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

static void try_targets(struct finder *finder, const target_candidates_t *all, size_t first,
                        size_t limit, uint64_t work) {
  finder->seeds_left = limit - first;
  finder->work_left += work;
  for (size_t end = first; first < limit && has_work(finder); first = end) {
    while (end < limit && all->items[end].target == all->items[first].target)
      end++;
    try_target(finder, all->items + first, end - first);
  }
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

/* Leaves out the cases whose goals have all gone to better ones. */
static cases_t take_holders(struct finder *finder) {
  cases_t cases = {0};
  VEC_EACH (found, &finder->found) {
    if (found->goal_count)
      cases_take(&cases, &found->stored);
    else
      case_free(&found->stored);
  }
  VEC_FREE(&finder->found);
  return cases;
}

cases_t boundaries_find(const struct export_options *options, const target_candidates_t *seeds,
                        const struct table *reached, const goals_t *weak) {
  target_candidates_t all = arrange(seeds);
  struct finder finder = {{options, .solver = jigsaw_create(options->executors->pool)},
                          .seeds_left = 0};
  const struct sites *sites = coverage_sites(&finder);
  for (uint32_t site = 0; site < sites_count(sites); site++)
    if (sites_at(sites, site)->kind == SITE_BOUNDARY && !table_get(reached, goal_key(sites, site)))
      open_goal(&finder, site);
  VEC_EACH (goal, weak)
    open_goal(&finder, goal->site);
  /* The seeds that are no sequences leave half of the work to any that are. */
  size_t inputs = 0;
  while (inputs < all.count && !all.items[inputs].target->input->kind->is_sequence)
    inputs++;
  uint64_t kept_back = inputs < all.count ? BOUNDARY_WORK / 2 : 0;
  try_targets(&finder, &all, 0, inputs, BOUNDARY_WORK - kept_back);
  try_targets(&finder, &all, inputs, all.count, kept_back);
  jigsaw_destroy(finder.search.solver);
  open_goals_free(&finder.search.open);
  cases_t cases = take_holders(&finder);
  table_free(&finder.search.holders);
  table_free(&finder.search.passed);
  VEC_FREE(&all);
  return cases;
}
