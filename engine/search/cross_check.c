#include "engine/search/cross_check.h"

#include "engine/execute/fork_points.h"
#include "engine/triage/triage.h"
#include "support/hash.h"
#include "support/process.h"
#include "support/table.h"

#include <sys/param.h>

/* What one family's inputs are given: the cases first, and then each other's unchanged bytes. */
struct family_candidates {
  target_candidates_t cases, originals;
};

/* The work on one input. */
struct check {
  const struct inventory_item *item;
  const struct family_candidates *family;
  uint64_t runs;
  faults_t faults;
};

struct checker {
  const struct cross_check_request *request;
  struct table families; /* for a target's family, an index plus 1 */
  VEC(struct family_candidates) candidates;
  VEC(struct check) checks;
  struct table index_of; /* for an input's id, an index in `checks` */
  VEC(struct target_group) groups;
  uint64_t runs_each;
};

static struct family_candidates *family_of(struct checker *checker, const struct target *target) {
  uint64_t *number = table_at(&checker->families, target->family);
  if (!*number) {
    VEC_PUSH(&checker->candidates, (struct family_candidates){0});
    *number = checker->candidates.count;
  }
  return &checker->candidates.items[*number - 1];
}

/* Every family is there before the first check points to one. */
static void gather(struct checker *checker) {
  const struct inventory *inventory = checker->request->inventory;
  VEC_EACH (candidate, checker->request->cases) {
    if (candidate->failure.place) continue;
    struct family_candidates *family = family_of(checker, candidate->target);
    VEC_PUSH(&family->cases, *candidate);
  }
  VEC_EACH (item, &inventory->items) {
    if (!inventory_is_representative(item)) continue;
    struct family_candidates *family = family_of(checker, item->own);
    VEC_PUSH(&family->originals,
             (struct target_candidate){item->own, .bytes = &item->input->original});
  }
  VEC_EACH (item, &inventory->items) {
    if (!item->target) continue;
    const struct family_candidates *family = family_of(checker, item->target);
    /* One function's numbers may be different parameters, so those of the search are left alone. */
    if (!inventory_is_representative(item) ||
        (family->originals.count > 1 && !item->input->kind->is_number))
      VEC_PUSH(&checker->checks, (struct check){item, .family = family});
  }
}

/* With too few runs for all, the members go first, since the search never ran their tests. */
static targets_t choose_targets(struct checker *checker) {
  const struct cross_check_request *request = checker->request;
  size_t counts[2] = {0}, room = request->runs / CROSS_CHECK_MIN_RUNS;
  VEC_EACH (check, &checker->checks)
    counts[inventory_is_representative(check->item)]++;
  size_t rooms[2] = {room, room - MIN(room, counts[0])}, turns[2] = {0};
  targets_t targets = {0};
  VEC_EACH (check, &checker->checks) {
    bool kind = inventory_is_representative(check->item);
    uint64_t count = MAX(counts[kind], 1), turn = request->seed % count + turns[kind]++;
    if (turn * rooms[kind] % count >= rooms[kind]) continue;
    *table_at(&checker->index_of, check->item->input->id) = check - checker->checks.items;
    VEC_PUSH(&targets, check->item->own);
  }
  checker->runs_each = request->runs / MAX(targets.count, 1);
  return targets;
}

/* A member has no baseline yet. Only a clean one is used, and leaks are not looked for. */
static bool take_baseline(struct executor *executor, const struct inventory_item *item) {
  struct baseline *baseline = &item->own->baselines[MODE_SANITIZER];
  if (baseline->known) return true;
  struct run run = executor_calibrate(executor, item->own, MODE_SANITIZER, (struct run_options){0});
  baseline->leaks = true;
  item->input->format.shrinks &= item->target->input->format.shrinks;
  return outcome_is_normal(run.result.outcome) && !*run.sanitizer_output;
}

static void run_some(const struct checker *checker, struct check *check,
                     const target_candidates_t *candidates) {
  struct target *target = check->item->own;
  uint64_t first = hash_number(target->input->id, checker->request->seed) >> 1;
  for (size_t i = 0; i < candidates->count && check->runs < checker->runs_each &&
                     clock_seconds() < checker->request->deadline;
       i++) {
    const struct target_candidate *candidate = &candidates->items[(first + i) % candidates->count];
    struct bytes fitted = bytes_copy(candidate->bytes->data, candidate->bytes->size);
    if (candidate->target != target && input_fit(target->input, &fitted)) {
      faults_merge(&check->faults,
                   triage_candidate(checker->request->triage, target, &fitted, false));
      check->runs++;
    }
    bytes_free(&fitted);
  }
}

static void check_target(struct target *target, void *context) {
  const struct checker *checker = context;
  struct check *check = &checker->checks.items[table_get(&checker->index_of, target->input->id)];
  struct executor *executor = executors_current(checker->request->triage->executors);
  if (clock_seconds() < checker->request->deadline && take_baseline(executor, check->item)) {
    run_some(checker, check, &check->family->cases);
    run_some(checker, check, &check->family->originals);
  }
  if (!inventory_is_representative(check->item) && !check->faults.count)
    fork_point_close(executor, target, MODE_SANITIZER);
}

static void check_group(void *context, size_t index) {
  const struct checker *checker = context;
  if (clock_seconds() < checker->request->deadline)
    fork_points_visit(checker->request->triage->executors->sandbox, checker->groups.items[index],
                      MODE_SANITIZER, checker->request->deadline, check_target, context);
}

/* A repeat's runs count for the input that reports show in its place. */
static void count_runs(const struct check *check, struct search_result *search) {
  const struct target *target = check->item->is_repeat ? check->item->target : check->item->own;
  VEC_EACH (stats, &search->targets)
    if (stats->target == target) {
      stats->runs += check->runs;
      return;
    }
  VEC_PUSH(&search->targets, (struct target_stats){target, .runs = check->runs});
}

void cross_check(const struct cross_check_request *request, struct search_result *search) {
  struct checker checker = {.request = request};
  gather(&checker);
  targets_t targets = choose_targets(&checker);
  struct target_group group;
  for (size_t i = 0; (group = target_group_at(&targets, i)).count; i += group.count)
    VEC_PUSH(&checker.groups, group);
  pool_for(request->triage->executors->pool, checker.groups.count, check_group, &checker);
  VEC_EACH (check, &checker.checks) {
    faults_merge(&search->faults, check->faults);
    if (check->runs) count_runs(check, search);
  }
  VEC_EACH (family, &checker.candidates) {
    VEC_FREE(&family->cases);
    VEC_FREE(&family->originals);
  }
  VEC_FREE(&checker.candidates);
  VEC_FREE(&checker.checks);
  VEC_FREE(&checker.groups);
  VEC_FREE(&targets);
  table_free(&checker.families);
  table_free(&checker.index_of);
}
