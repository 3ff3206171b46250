#include "engine/search/relation_check.h"

#include "engine/triage/properties/breaches.h"
#include "support/process.h"
#include "support/tuning.h"

#include <sys/param.h>

struct sweep {
  const struct search_request *request;
  double deadline;
  target_candidates_t donors;
  targets_t targets;
  faults_t *faults; /* for each target */
};

static bool is_plain_bytes(const struct target *target) {
  return !target->input->kind->is_number && !target->input->kind->is_sequence;
}

static void run_batch(const struct sweep *sweep, size_t index, struct candidates *candidates) {
  const struct search_request *request = sweep->request;
  struct target *target = sweep->targets.items[index];
  if (clock_seconds() < sweep->deadline && !process_interrupted())
    executor_run_all(executors_current(request->executors), target, MODE_PLAIN, candidates,
                     request->options.snapshots, RELATION_CHECK_BATCH_COST);
  else
    candidates->count = 0;
  faults_t found = {0};
  for (uint32_t i = 0; i < candidates->count; i++) {
    struct bytes candidate = candidates_at(candidates, i);
    if (candidates->results[i].breach)
      breaches_add(request->triage, target, &candidate, candidates->results[i], &found);
  }
  faults_merge(&sweep->faults[index], found);
  candidates_clear(candidates);
}

static void check_target(void *context, size_t index) {
  const struct sweep *sweep = context;
  const struct target *target = sweep->targets.items[index];
  struct candidates *candidates = xcalloc(1, sizeof *candidates);
  size_t left = MAX(RELATION_CHECK_RUNS / sweep->targets.count, RELATION_CHECK_BATCH);
  for (int is_foreign = 0; is_foreign < 2; is_foreign++)
    VEC_EACH (donor, &sweep->donors) {
      if (!left || donor->target == target ||
          (donor->target->family != target->family) != is_foreign)
        continue;
      struct bytes fitted = bytes_copy(donor->bytes->data, donor->bytes->size);
      if (input_fit(target->input, &fitted) && candidates_have_room(candidates, fitted.size)) {
        candidates_add(candidates, &fitted, SITE_UNKNOWN);
        left--;
      }
      bytes_free(&fitted);
      if (candidates->count == RELATION_CHECK_BATCH) run_batch(sweep, index, candidates);
    }
  run_batch(sweep, index, candidates);
  bytes_free(&candidates->bytes);
  free(candidates);
}

static void add_donor(struct sweep *sweep, struct target *target, const struct bytes *bytes) {
  if (is_plain_bytes(target) && bytes->size <= RELATION_CHECK_MAX_BYTES)
    VEC_PUSH(&sweep->donors, (struct target_candidate){target, .bytes = bytes});
}

void relation_check(const struct search_request *request, double deadline,
                    struct search_result *search) {
  if (!request->triage->properties) return;
  struct sweep sweep = {request, .deadline = deadline};
  VEC_EACH (find, &search->finds)
    if (!find->failure.place) add_donor(&sweep, find->target, &find->bytes);
  VEC_EACH (item, &request->inventory->items) {
    if (!item->target || item->is_repeat) continue;
    add_donor(&sweep, item->own, &item->input->original);
    if (inventory_is_representative(item) && is_plain_bytes(item->own) &&
        item->own->baselines[MODE_PLAIN].relation)
      VEC_PUSH(&sweep.targets, item->own);
  }
  sweep.faults = xcalloc(sweep.targets.count, sizeof *sweep.faults);
  pool_for(request->executors->pool, sweep.targets.count, check_target, &sweep);
  for (size_t i = 0; i < sweep.targets.count; i++)
    faults_merge(&search->faults, sweep.faults[i]);
  free(sweep.faults);
  VEC_FREE(&sweep.donors);
  VEC_FREE(&sweep.targets);
}
