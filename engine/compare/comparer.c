#include "engine/compare/comparer.h"

#include "engine/execute/fork_points.h"
#include "support/process.h"

#include <math.h>
#include <string.h>

/* It shares all else with the original. */
static struct target without_fork_points(const struct target *target) {
  struct target copy = *target;
  for (int mode = 0; mode < MODE_COUNT; mode++)
    copy.fork_points[mode] = -1;
  return copy;
}

/* It has the original's baselines, so that both revisions end their runs by one rule. */
static struct target *make_twin(const struct target *target, const char *directory) {
  struct target twin = without_fork_points(target);
  twin.base = directory;
  for (int mode = 0; mode < MODE_COUNT; mode++) {
    struct baseline *baseline = &twin.baselines[mode];
    memset(&baseline->hits, 0, sizeof baseline->hits);
    memset(&baseline->results, 0, sizeof baseline->results);
    VEC_EACH (result, &target->baselines[mode].results)
      VEC_PUSH(&baseline->results, *result);
  }
  return xmemdup(&twin, sizeof twin);
}

struct starting {
  const struct comparer *comparer;
  VEC(struct target_group) groups;
};

static void leave_running(struct target *twin, void *context) { (void)twin, (void)context; }

static void start_group(void *context, size_t index) {
  const struct starting *job = context;
  if (!process_interrupted())
    fork_points_visit(job->comparer->executors->sandbox, job->groups.items[index], MODE_COVERAGE,
                      INFINITY, leave_running, NULL);
}

/* A twin keeps a fork point if its original does, and one run of the test makes several. A test
 * that fails with the base may end before some of its inputs. */
static void start_fork_points(struct comparer *comparer, const targets_t *originals) {
  targets_t twins = {0};
  VEC_EACH (original, originals)
    VEC_PUSH(&twins, comparer_twin(comparer, *original));
  struct starting job = {.comparer = comparer};
  struct target_group group;
  for (size_t i = 0; (group = target_group_at(&twins, i)).count; i += group.count)
    VEC_PUSH(&job.groups, group);
  pool_for(comparer->executors->pool, job.groups.count, start_group, &job);
  for (size_t i = 0; i < twins.count; i++) {
    if (twins.items[i]->fork_points[MODE_COVERAGE] >= 0) continue;
    *table_at(&comparer->twin_of, (uintptr_t)originals->items[i]) = 0;
    comparer->unreached++;
  }
  VEC_FREE(&job.groups);
  VEC_FREE(&twins);
}

struct comparer *comparer_create(const struct comparer_request *request) {
  const struct base *base = request->base;
  const struct sites *sites = request->executors->sandbox->sites.of[VARIANT_COVERAGE];
  struct comparer *comparer = xcalloc(1, sizeof *comparer);
  *comparer = (struct comparer){base, request->executors, observables_create(base, sites),
                                hunks_find(base, request->changes, sites, request->root),
                                .snapshots = request->snapshots};
  VEC_EACH (target, &request->inventory->targets) {
    if (base_state_of(base, (*target)->input->invocation) != BASE_IS_BUILT) continue;
    VEC_PUSH(&comparer->twins, make_twin(*target, base->directory));
    *table_at(&comparer->twin_of, (uintptr_t)*target) =
        (uintptr_t)comparer->twins.items[comparer->twins.count - 1];
  }
  targets_t in_use = inventory_targets(request->inventory), resident = {0};
  struct target_group group;
  for (size_t first = 0; (group = target_group_at(&in_use, first)).count; first += group.count)
    for (size_t i = 0; group.count > 1 && i < group.count; i++)
      if (comparer_twin(comparer, group.targets[i]) &&
          group.targets[i]->fork_points[MODE_COVERAGE] >= 0)
        VEC_PUSH(&resident, group.targets[i]);
  start_fork_points(comparer, &resident);
  VEC_FREE(&resident);
  VEC_FREE(&in_use);
  return comparer;
}

void comparer_destroy(struct comparer *comparer) {
  VEC_EACH (twin, &comparer->twins)
    target_destroy(*twin);
  VEC_FREE(&comparer->twins);
  table_free(&comparer->twin_of);
  hunks_free(&comparer->hunks);
  observables_free(&comparer->observables);
  free(comparer);
}

struct target *comparer_twin(const struct comparer *comparer, const struct target *target) {
  return (struct target *)table_get(&comparer->twin_of, (uintptr_t)target);
}

static struct run run_one(const struct comparer *comparer, struct compared_program program,
                          enum revision_number revision, enum mode mode,
                          struct outcomes *outcomes) {
  struct executor *executor = executors_current(comparer->executors);
  const struct target *target =
      revision == REVISION_BASE ? comparer_twin(comparer, program.target) : program.target;
  struct target fresh = without_fork_points(target);
  bool in_place =
      mode == MODE_COVERAGE && comparer->snapshots && !program.is_fresh && !target->from_start;
  const struct baseline *baseline = &target->baselines[MODE_COVERAGE];
  struct run run = executor_run(
      executor, program.is_fresh ? &fresh : target, mode, program.bytes,
      (struct run_options){
          .flags = in_place ? BATCH_IN_PLACE : 0,
          .max_calls = program.max_calls,
          .cost_limit = baseline->known ? RUN_COST_FACTOR * baseline->cost + RUN_COST_ALLOWANCE : 0,
          .cpu_limit_ms = baseline->known
                              ? COMPARE_CPU_MS + RUN_CPU_FACTOR * target->baselines[mode].wall_ms
                              : 0,
          .observables = comparer->observables.table,
          .logs_arguments = program.logs_arguments});
  if (program.is_fresh) fork_servers_release(executor_servers(executor), &fresh, mode);
  outcomes_read(outcomes, &run);
  return run;
}

/* The revisions always take turns, so a clock cannot make each agree with itself and not with the
 * other. */
struct run comparer_run(const struct comparer *comparer, struct compared_program program,
                        struct compared_runs *compared) {
  compared->has_controls = false;
  run_one(comparer, program, REVISION_BASE, MODE_COVERAGE, &compared->runs[REVISION_BASE]);
  return run_one(comparer, program, REVISION_TODAY, MODE_COVERAGE, &compared->runs[REVISION_TODAY]);
}

void comparer_run_controls(const struct comparer *comparer, struct compared_program program,
                           struct compared_runs *compared) {
  for (int revision = 0; revision < REVISION_COUNT; revision++)
    run_one(comparer, program, revision, MODE_SANITIZER, &compared->controls[revision]);
  compared->has_controls = true;
}

void suspects_free(suspects_t *suspects) {
  VEC_EACH (suspect, suspects)
    bytes_free(&suspect->bytes);
  VEC_FREE(suspects);
}
