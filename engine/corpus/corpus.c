#include "engine/corpus/corpus.h"

#include "engine/execute/work.h"
#include "support/hash.h"

#include <math.h>
#include <sys/param.h>

void corpus_free(struct corpus *corpus) {
  VEC_EACH (entry, &corpus->all) {
    bytes_free(&(*entry)->bytes);
    VEC_FREE(&(*entry)->fields);
    shape_free(&(*entry)->shape);
    free(*entry);
  }
  VEC_EACH (queue, &corpus->queues) {
    VEC_FREE(&queue->entries);
    VEC_FREE(&queue->untraced);
    VEC_FREE(&queue->unsanitized[0]);
    VEC_FREE(&queue->unsanitized[1]);
  }
  VEC_EACH (family, &corpus->families) {
    VEC_FREE(&(*family)->entries);
    VEC_FREE(&(*family)->words);
    free((*family)->fragments);
    table_free(&(*family)->known);
    free(*family);
  }
  VEC_FREE(&corpus->all);
  VEC_FREE(&corpus->queues);
  VEC_FREE(&corpus->families);
  table_free(&corpus->family_of);
  table_free(&corpus->queue_of);
  free(corpus->entries_at);
  free(corpus->cheapest);
  free(corpus->proximity);
  feedback_free(&corpus->feedback);
}

struct queue *corpus_queue_of(const struct corpus *corpus, const struct target *target) {
  return &corpus->queues.items[table_get(&corpus->queue_of, target->input->id)];
}

bool entry_is_original(const struct entry *entry) {
  return bytes_equal(&entry->bytes, &entry->target->input->original);
}

double entry_work(const struct entry *entry) {
  return (double)(work_of_run(entry->target->input, entry->cost) +
                  entry->bytes.size * WORK_PER_ENTRY_BYTE);
}

/* Takes the bytes. */
static struct entry *add_entry(struct corpus *corpus, struct queue *queue, struct bytes *bytes,
                               uint64_t cost) {
  struct entry *entry = xcalloc(1, sizeof *entry);
  *entry = (struct entry){
      .bytes = *bytes, .cost = cost, .target = queue->target, .new_site = SITE_UNKNOWN};
  *bytes = (struct bytes){0};
  VEC_PUSH(&corpus->all, entry);
  VEC_PUSH(&queue->untraced, entry);
  return entry;
}

/* Whether it comes to some site with a small part of the work that this has taken so far. */
static bool is_shortcut(const struct corpus *corpus, struct target *target,
                        const struct find *find) {
  double work =
      SHORTCUT_FACTOR *
      entry_work(&(struct entry){.bytes = find->bytes, .cost = find->cost, .target = target});
  VEC_EACH (hit, &find->hits) {
    const struct entry *cheapest =
        hit->site < corpus->feedback.site_count ? corpus->cheapest[hit->site] : NULL;
    if (cheapest && work < entry_work(cheapest)) return true;
  }
  return false;
}

double corpus_add_find(struct corpus *corpus, struct queue *queue, struct find *find) {
  struct novelty novelty = feedback_add_hits(&corpus->feedback, find->hits.items, find->hits.count);
  novelty.directions += find->recount_gain;
  bool shortcut = find->is_reduced || is_shortcut(corpus, queue->target, find);
  if (!novelty.directions && !novelty.counts && !shortcut && queue->entries.count) return 0;
  struct entry *entry = add_entry(corpus, queue, &find->bytes, find->cost);
  entry->promising = novelty.directions || shortcut;
  queue->promising += entry->promising;
  entry->new_site = novelty.first_site;
  entry->changed_at = find->changed_at;
  entry->cheapest_at = find->recount_gain;
  entry->unsanitized = find->unsanitized;
  if (entry->unsanitized && (novelty.directions || entry->cost < SANITIZE_BELOW_COST))
    VEC_PUSH(&queue->unsanitized[entry->promising], entry);
  VEC_PUSH(&queue->entries, entry);
  VEC_PUSH(&queue->family->entries, entry);
  VEC_EACH (hit, &find->hits) {
    if (hit->site >= corpus->feedback.site_count) continue;
    rarity_add(&entry->rarity, &corpus->entries_at[hit->site]);
    entry->proximity = MAX(entry->proximity, corpus->proximity[hit->site]);
    queue->proximity = MAX(queue->proximity, entry->proximity);
    struct entry **cheapest = &corpus->cheapest[hit->site];
    if (*cheapest && entry_work(*cheapest) <= entry_work(entry)) continue;
    if (*cheapest) (*cheapest)->cheapest_at--;
    *cheapest = entry;
    entry->cheapest_at++;
  }
  corpus->directions += novelty.directions;
  corpus->finds += novelty.directions > 0;
  return novelty.directions ? sqrt(novelty.directions) : REWARD_WITHOUT_DIRECTION;
}

static void add_original(struct corpus *corpus, struct queue *queue) {
  const struct bytes *original = &queue->target->input->original;
  const struct baseline *baseline = &queue->target->baselines[MODE_PLAIN];
  struct find find = {bytes_copy(original->data, original->size), baseline->cost,
                      .hits = {baseline->hits.items, baseline->hits.count, 0}};
  corpus_add_find(corpus, queue, &find);
  if (!queue->promising) queue->rank = ++queue->family->ordinary;
}

void corpus_init(struct corpus *corpus, size_t max_targets, uint32_t site_count,
                 enum proximity *proximity) {
  *corpus = (struct corpus){.proximity = proximity,
                            .feedback = feedback_create(site_count),
                            .entries_at = xcalloc(site_count, sizeof(uint32_t)),
                            .cheapest = xcalloc(site_count, sizeof(struct entry *))};
  VEC_RESERVE(&corpus->queues, max_targets);
}

struct queue *corpus_add_target(struct corpus *corpus, struct target *target) {
  uint64_t *family = table_at(&corpus->family_of, target->family);
  if (!*family || !corpus->families.count) {
    VEC_PUSH(&corpus->families, xcalloc(1, sizeof(struct family)));
    *family = corpus->families.count;
  }
  *table_at(&corpus->queue_of, target->input->id) = corpus->queues.count;
  struct queue *queue = &corpus->queues.items[corpus->queues.count++];
  *queue = (struct queue){.target = target, .family = corpus->families.items[*family - 1]};
  add_original(corpus, queue);
  return queue;
}

void corpus_trace_again(struct queue *queue, struct entry *entry) {
  VEC_PUSH(&queue->untraced, entry);
  queue->promising += entry->promising;
}

void corpus_add_token(struct queue *queue, const struct token *token) {
  struct family *family = queue->family;
  if (family->token_count < FAMILY_MAX_TOKENS &&
      table_add(&family->known, hash_bytes(token->bytes, token->size, 0)))
    family->tokens[family->token_count++] = *token;
}

static void add_fragment(struct family *family, struct fragment fragment) {
  if (family->fragment_count == FAMILY_MAX_FRAGMENTS || fragment.size > FRAGMENT_MAX_BYTES ||
      table_get(&family->known, fragment.kind) == FRAGMENTS_OF_KIND ||
      !table_add(&family->known, hash_bytes(fragment.bytes, fragment.size, 1)))
    return;
  ++*table_at(&family->known, fragment.kind);
  if (!family->fragments) family->fragments = xcalloc(FAMILY_MAX_FRAGMENTS, sizeof fragment);
  family->fragments[family->fragment_count++] = fragment;
}

void corpus_add_shape(struct queue *queue, struct entry *entry, struct shape *shape) {
  if (entry->shape.spans.count || entry->shape.lengths.count) return;
  entry->shape = *shape;
  *shape = (struct shape){0};
  if (!entry->promising && entry != queue->entries.items[0]) return;
  VEC_EACH (span, &entry->shape.spans)
    add_fragment(queue->family, (struct fragment){entry->bytes.data + span->start,
                                                  span->end - span->start, span->kind});
}

void corpus_add_partial(struct corpus *corpus, struct queue *queue, struct partial *partial,
                        uint64_t cost) {
  if (!partial->is_lead && queue->partial_count >= MAX_WAITING_PARTIALS) return;
  struct entry *entry = add_entry(corpus, queue, &partial->bytes, cost);
  entry->is_partial = true;
  entry->is_lead = partial->is_lead;
  queue->partial_count++;
}
