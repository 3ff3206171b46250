#include "engine/corpus/selection.h"

#include <math.h>
#include <string.h>

/* How much work an entry deserves, against an ordinary one. */
static double merit_of(const struct entry *entry) {
  if (entry->is_partial) return entry->is_lead ? MERIT_LEAD : MERIT_PARTIAL;
  double merit = 1 + (entry->promising && entry->cheapest_at ? MERIT_PROMISING : 0) +
                 (entry->cheapest_at ? MERIT_CHEAPEST + sqrt(entry->cheapest_at) : 0) +
                 MERIT_RARE * rarity_value(&entry->rarity);
  return merit * proximity_weight(entry->proximity);
}

/* Takes the untraced entry with most merit for its work. Of equals, the latest is furthest along.
 * Each site that it alone comes to cheaply may have a branch to solve, so here those count in full.
 * The test's own input gets furthest, so it comes first for as long as it is put back.
 */
static struct entry *take_untraced(struct queue *queue) {
  entries_t *list = &queue->untraced;
  size_t best = 0;
  double best_score = 0;
  for (size_t i = 0; i < list->count; i++) {
    const struct entry *entry = list->items[i];
    uint64_t per_branch = entry->promising ? WORK_PER_TRACED_BRANCH : WORK_PER_SOLVED_BRANCH;
    uint64_t work_class = 1 + entry->cost * per_branch / WORK_PER_TRACE;
    double score = (merit_of(entry) + entry->cheapest_at * proximity_weight(entry->proximity)) /
                   (double)work_class;
    if (entry->traces && entry_is_original(entry)) score = INFINITY;
    if (score >= best_score) best = i, best_score = score;
  }
  struct entry *entry = list->items[best];
  memmove(list->items + best, list->items + best + 1, (--list->count - best) * sizeof *list->items);
  queue->partial_count -= entry->is_partial;
  queue->promising -= entry->promising;
  return entry;
}

static struct entry *any_of(const entries_t *entries, struct rng *rng) {
  return entries->items[rng_below(rng, entries->count)];
}

/* Of a few entries drawn at random, the one that has received least work for its merit. */
static struct entry *least_served(const entries_t *entries, struct rng *rng,
                                  double (*received)(const struct entry *entry)) {
  struct entry *best = NULL;
  double least = INFINITY;
  for (size_t i = 0; i < SELECTION_TOURNAMENT && i <= entries->count; i++) {
    struct entry *entry = any_of(entries, rng);
    double share = received(entry) / merit_of(entry);
    if (!best || share < least) best = entry, least = share;
  }
  return best;
}

static double tracing_received(const struct entry *entry) {
  return (1.0 + entry->traces) * (double)(WORK_PER_TRACE + entry->cost * WORK_PER_SOLVED_BRANCH);
}

/* A slow entry gives fewer runs for the same work, so it gets less of that too. */
static double mutation_received(const struct entry *entry) {
  return ((double)entry->mutated + MUTATION_HEAD_START_WORK) *
         pow(entry_work(entry), MUTATION_SLOWNESS_EXPONENT);
}

struct entry *select_to_trace(struct queue *queue, struct rng *rng) {
  bool is_swamped =
      !queue->promising && queue->untraced.count - queue->partial_count > SWAMPED_ABOVE;
  bool again = !queue->untraced.count ||
               rng_one_in(rng, is_swamped ? SWAMPED_RETRACE_ONE_IN : RETRACE_ONE_IN);
  return again ? least_served(&queue->entries, rng, tracing_received) : take_untraced(queue);
}

/* Another target's entry would not hold this one's pins. */
struct entry *select_to_mutate(const struct queue *queue, struct rng *rng) {
  bool borrows = !queue->target->input->pins.count && rng_one_in(rng, BORROW_ONE_IN);
  return borrows ? any_of(&queue->family->entries, rng)
                 : least_served(&queue->entries, rng, mutation_received);
}

const struct entry *select_donor(const struct queue *queue, bool from_family, struct rng *rng) {
  return any_of(from_family ? &queue->family->entries : &queue->entries, rng);
}

const struct entry *select_to_sanitize(struct queue *queue) {
  entries_t *waiting = &queue->unsanitized[queue->unsanitized[1].count > 0];
  if (!waiting->count) return NULL;
  struct entry *entry = waiting->items[--waiting->count];
  entry->unsanitized = false;
  return entry;
}
