#include "engine/search/seed_queue.h"

#include "engine/corpus/fuzzer_sync.h"
#include "engine/search/seed_task.h"
#include "support/process.h"

#include <math.h>

/* One target's seeds. */
struct seed_list {
  VEC(const struct bytes *) all;
  size_t planned; /* how many of them tasks have taken */
};

struct seed_queue {
  struct corpus *corpus;
  const struct inventory *inventory;
  const target_candidates_t *stored;
  struct seed_list *lists; /* for each of the corpus's queues */
  size_t first_waiting;    /* no earlier list has seeds left */
  struct fuzzer_sync *sync;
  VEC(struct bytes *) imported;
  size_t exported; /* how many of the corpus's entries the fuzzers have been given */
  double next_poll;
  bool polls_once; /* with --runs, where the clock may play no part */
};

void seed_queue_add(struct seed_queue *seeds, const struct target *target,
                    const struct bytes *bytes) {
  size_t index = corpus_queue_of(seeds->corpus, target) - seeds->corpus->queues.items;
  VEC_PUSH(&seeds->lists[index].all, bytes);
  if (index < seeds->first_waiting) seeds->first_waiting = index;
}

struct seed_queue *seed_queue_create(const struct search_options *options, struct corpus *corpus,
                                     const struct inventory *inventory,
                                     const target_candidates_t *stored) {
  struct seed_queue *seeds = xcalloc(1, sizeof *seeds);
  *seeds = (struct seed_queue){corpus,
                               inventory,
                               stored,
                               .lists = xcalloc(corpus->queues.capacity, sizeof *seeds->lists),
                               .sync = fuzzer_sync_open(options->fuzzer_directories),
                               .polls_once = options->runs};
  seed_queue_add_queues(seeds, 0);
  return seeds;
}

/* Whether the target has one of the queues from that index on. */
static bool is_among(const struct corpus *corpus, size_t first, const struct target *target) {
  const struct queue *queue = corpus_queue_of(corpus, target);
  return queue >= corpus->queues.items + first && queue->target == target;
}

static void add_members(struct seed_queue *seeds, size_t first_item, size_t first_queue) {
  for (size_t i = first_item; i < seeds->inventory->items.count; i++) {
    const struct inventory_item *item = &seeds->inventory->items.items[i];
    if (item->target && !inventory_is_representative(item) &&
        is_among(seeds->corpus, first_queue, item->target))
      seed_queue_add(seeds, item->target, &item->input->original);
  }
}

void seed_queue_add_members(struct seed_queue *seeds, size_t first_item) {
  add_members(seeds, first_item, 0);
}

void seed_queue_add_queues(struct seed_queue *seeds, size_t first) {
  const struct corpus *corpus = seeds->corpus;
  for (size_t i = first; i < corpus->queues.count; i++) {
    const struct target *target = corpus->queues.items[i].target;
    if (seed_task_wants_original(target)) seed_queue_add(seeds, target, &target->input->original);
  }
  add_members(seeds, 0, first);
  /* Calibration may since have found that the input must not shrink. */
  VEC_EACH (candidate, seeds->stored)
    if (!candidate->failure.place && is_among(corpus, first, candidate->target) &&
        candidate->bytes->size >= input_min_size(candidate->target->input))
      seed_queue_add(seeds, candidate->target, candidate->bytes);
}

void seed_queue_destroy(struct seed_queue *seeds, strings_t *warnings) {
  fuzzer_sync_close(seeds->sync, warnings);
  for (size_t i = 0; i < seeds->corpus->queues.count; i++)
    VEC_FREE(&seeds->lists[i].all);
  VEC_EACH (bytes, &seeds->imported) {
    bytes_free(*bytes);
    free(*bytes);
  }
  VEC_FREE(&seeds->imported);
  free(seeds->lists);
  free(seeds);
}

/* Only such an input means anything to a fuzzer. */
static bool is_plain_bytes(const struct input *input) {
  return !input->kind->is_number && !input->kind->is_sequence;
}

/* A fuzzer's file could be meant for any function, so in each family the first target that can hold
 * it gets it. */
static void import(const struct bytes *content, void *context) {
  struct seed_queue *seeds = context;
  struct table served = {0};
  VEC_EACH (queue, &seeds->corpus->queues) {
    const struct input *input = queue->target->input;
    if (!is_plain_bytes(input) || table_get(&served, queue->target->family)) continue;
    struct bytes fitted = bytes_copy(content->data, content->size);
    if (!input_fit(input, &fitted)) {
      bytes_free(&fitted);
      continue;
    }
    if (fitted.size == content->size) table_add(&served, queue->target->family);
    struct bytes *kept = xmemdup(&fitted, sizeof fitted);
    VEC_PUSH(&seeds->imported, kept);
    seed_queue_add(seeds, queue->target, kept);
  }
  table_free(&served);
}

void seed_queue_sync(struct seed_queue *seeds) {
  double now = clock_seconds();
  if (now >= seeds->next_poll) {
    fuzzer_sync_poll(seeds->sync, import, seeds);
    seeds->next_poll = seeds->polls_once ? INFINITY
                                         : now + fmax(SYNC_POLL_SECONDS,
                                                      SYNC_POLL_SHARE * (clock_seconds() - now));
  }
  for (; seeds->exported < seeds->corpus->all.count; seeds->exported++) {
    const struct entry *entry = seeds->corpus->all.items[seeds->exported];
    if (!entry->is_partial && is_plain_bytes(entry->target->input))
      fuzzer_sync_give(seeds->sync, &entry->bytes);
  }
}

struct queue *seed_queue_plan(struct seed_queue *seeds, struct task *task) {
  for (; seeds->first_waiting < seeds->corpus->queues.count; seeds->first_waiting++) {
    struct seed_list *list = &seeds->lists[seeds->first_waiting];
    while (list->planned < list->all.count && task->seed_count < TASK_MAX_SEEDS)
      task->seeds[task->seed_count++] = list->all.items[list->planned++];
    if (task->seed_count) return &seeds->corpus->queues.items[seeds->first_waiting];
  }
  return NULL;
}
