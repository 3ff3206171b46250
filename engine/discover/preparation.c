#include "engine/discover/preparation.h"

#include "engine/corpus/matching.h"
#include "engine/discover/clustering.h"
#include "support/deadline.h"
#include "support/process.h"
#include "support/progress.h"

#include <pthread.h>

struct preparation {
  struct preparation_options options;
  struct clustering *clustering;
  const struct invocation *unfinished; /* as discovery last said */
  size_t ready_count;
};

struct preparation *preparation_create(struct preparation_options options) {
  struct preparation *preparation = xcalloc(1, sizeof *preparation);
  preparation->options = options;
  preparation->clustering = clustering_create(options.inventory, options.shard, options.shards);
  return preparation;
}

/* Returns whether there were any. */
static bool take_probes(struct preparation *preparation) {
  probes_t probes = discovery_collect(preparation->options.discovery, &preparation->unfinished);
  bool has_any = probes.count;
  if (has_any) clustering_add(preparation->clustering, &probes);
  return has_any;
}

/* A case runs on its own input. Every shard runs the findings' cases. Returns the ids of the
 * representatives that cases will run on. */
static struct table promote_inputs_with_case(const struct preparation_options *options) {
  matched_cases_t matches = match_cases(options->cases, options->inventory);
  struct table ids = {0};
  VEC_EACH (matched, &matches) {
    struct inventory_item *item = matched->item;
    if (item && item->own && (matched->stored->finding || item->skip.reason != SKIP_OTHER_SHARD))
      inventory_promote(item);
    if (!item) item = matched->guess;
    if (item && item->target) table_add(&ids, item->target->input->id);
  }
  VEC_FREE(&matches);
  return ids;
}

static void queue_targets(const struct preparation *preparation, const struct table *with_case) {
  const struct preparation_options *options = &preparation->options;
  targets_t all = inventory_targets(options->inventory), needed = {0};
  VEC_EACH (target, &all)
    if (options->needs_all || table_get(with_case, (*target)->input->id))
      VEC_PUSH(&needed, *target);
  calibrator_add(options->calibrator, &needed, URGENCY_NEEDED);
  calibrator_add(options->calibrator, &all, URGENCY_NONE);
  calibrator_expect(options->calibrator, preparation->unfinished);
  VEC_FREE(&needed);
  VEC_FREE(&all);
}

void preparation_match_cases(struct preparation *preparation) {
  take_probes(preparation);
  struct table with_case = promote_inputs_with_case(&preparation->options);
  queue_targets(preparation, &with_case);
  table_free(&with_case);
}

/* An input is of no use until it is calibrated, so that comes before looking for more. */
bool preparation_claim(struct preparation *preparation, struct preparation_slice *slice) {
  *slice = (struct preparation_slice){.lane = calibrator_claim(preparation->options.calibrator)};
  if (!slice->lane) slice->piece = discovery_claim(preparation->options.discovery);
  return slice->lane || slice->piece;
}

void preparation_work(struct preparation *preparation, struct preparation_slice slice) {
  if (slice.lane)
    calibrator_work(preparation->options.calibrator, slice.lane);
  else
    discovery_work(preparation->options.discovery, slice.piece);
}

targets_t preparation_collect(struct preparation *preparation) {
  if (take_probes(preparation))
    queue_targets(preparation, &(struct table){0});
  else
    calibrator_expect(preparation->options.calibrator, preparation->unfinished);
  targets_t ready = calibrator_collect(preparation->options.calibrator);
  preparation->ready_count += ready.count;
  return ready;
}

bool preparation_is_done(const struct preparation *preparation) {
  return !preparation->unfinished &&
         calibrator_is_done(preparation->options.calibrator, URGENCY_NONE);
}

struct crew {
  struct preparation *preparation;
  struct head_start head_start;
  double until;
  pthread_mutex_t lock;
  pthread_cond_t collected;
  size_t at_work;
};

static bool has_done_enough(const struct crew *crew) {
  const struct head_start *head_start = &crew->head_start;
  return process_interrupted() ||
         (clock_seconds() >= crew->until && crew->preparation->ready_count &&
          calibrator_is_done(crew->preparation->options.calibrator, URGENCY_DRIVER) &&
          !(head_start->is_waiting && head_start->is_waiting(head_start->context)));
}

/* A thread that finds nothing to claim waits for what the others' slices bring. */
static void work_until_enough(void *context, size_t thread) {
  struct crew *crew = context;
  struct preparation *preparation = crew->preparation;
  (void)thread;
  pthread_mutex_lock(&crew->lock);
  while (!has_done_enough(crew)) {
    struct preparation_slice slice;
    if (!preparation_claim(preparation, &slice)) {
      if (!crew->at_work) break;
      pthread_cond_wait(&crew->collected, &crew->lock);
      continue;
    }
    crew->at_work++;
    pthread_mutex_unlock(&crew->lock);
    preparation_work(preparation, slice);
    pthread_mutex_lock(&crew->lock);
    crew->at_work--;
    targets_t ready = preparation_collect(preparation);
    VEC_FREE(&ready);
    progress_note("%zu found, %zu ready", preparation->options.inventory->items.count,
                  preparation->ready_count);
    pthread_cond_broadcast(&crew->collected);
  }
  pthread_mutex_unlock(&crew->lock);
}

void preparation_run(struct preparation *preparation, struct head_start head_start) {
  const struct executors *executors = preparation->options.executors;
  struct crew crew = {preparation, head_start, deadline_after(head_start.seconds, TOTAL_CHECK_PART),
                      PTHREAD_MUTEX_INITIALIZER, .collected = PTHREAD_COND_INITIALIZER};
  pool_for(executors->pool, executors->count, work_until_enough, &crew);
}

static enum skip_reason why_left(void) {
  return process_interrupted() ? test_process_interruption() : SKIP_NO_TURN;
}

void preparation_finish(struct preparation *preparation) {
  const struct preparation_options *options = &preparation->options;
  discovery_stop(options->discovery, why_left());
  preparation_match_cases(preparation);
  calibrator_run(options->calibrator, URGENCY_NEEDED);
  calibrator_destroy(options->calibrator, why_left());
  discovery_destroy(options->discovery);
  clustering_destroy(preparation->clustering);
  inventory_sort(options->inventory);
  free(preparation);
}
