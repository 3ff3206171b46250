#include "engine/search/corpus.h"

#include "engine/search/prices.h"
#include "support/hash.h"

#include <math.h>
#include <sys/param.h>

enum { MAX_WAITING_STEPS = 1024, BORROW_ONE_IN = 6, TOURNAMENT = 48, SHORTCUT_FACTOR = 8 };

void corpus_init(struct corpus *corpus, const inputs_t *inputs, uint32_t site_count,
                 enum nearness *nearness) {
  *corpus = (struct corpus){.nearness = nearness,
                            .knowledge = knowledge_create(site_count),
                            .cheapest = xcalloc(site_count, sizeof(struct entry *))};
  struct table families = {0};
  VEC_EACH (input, inputs) {
    if (!input_leads(*input)) continue;
    uint64_t *family = table_at(&families, (*input)->family);
    if (!*family || !corpus->families.count) {
      VEC_PUSH(&corpus->families, xcalloc(1, sizeof(struct family)));
      *family = corpus->families.count;
    }
    const struct baseline *baseline = &(*input)->baselines[MODE_PLAIN];
    double price = (double)(PRICE_CHECK + price_of_run(*input, baseline->cost));
    *table_at(&corpus->stock_of, (*input)->id) = corpus->stocks.count;
    VEC_PUSH(&corpus->stocks, (struct stock){.input = *input,
                                             .family = corpus->families.items[*family - 1],
                                             .slowness = fmax(1, baseline->wall_ms * 1e6 / price)});
  }
  table_free(&families);
}

void corpus_free(struct corpus *corpus) {
  VEC_EACH (entry, &corpus->all) {
    bytes_free(&(*entry)->bytes);
    VEC_FREE(&(*entry)->fields);
    free(*entry);
  }
  VEC_EACH (stock, &corpus->stocks) {
    VEC_FREE(&stock->entries);
    VEC_FREE(&stock->untraced);
    VEC_FREE(&stock->unchecked[0]);
    VEC_FREE(&stock->unchecked[1]);
  }
  VEC_EACH (family, &corpus->families) {
    VEC_FREE(&(*family)->entries);
    table_free(&(*family)->known_tokens);
    free(*family);
  }
  VEC_FREE(&corpus->all);
  VEC_FREE(&corpus->stocks);
  VEC_FREE(&corpus->families);
  VEC_FREE(&corpus->resistances);
  table_free(&corpus->stock_of);
  table_free(&corpus->resistance_of);
  free(corpus->cheapest);
  free(corpus->nearness);
  knowledge_free(&corpus->knowledge);
}

struct stock *corpus_stock_of(const struct corpus *corpus, const struct input *leader) {
  return &corpus->stocks.items[table_get(&corpus->stock_of, leader->id)];
}

/* What one run of it costs. Size counts too, as it spreads changes thin. */
static double price_of(const struct entry *entry) {
  return (double)(price_of_run(entry->input, entry->cost) + entry->bytes.size * 16);
}

/* Takes the bytes. */
static struct entry *add_entry(struct corpus *corpus, struct stock *stock, struct bytes *bytes,
                               uint64_t cost) {
  struct entry *entry = xcalloc(1, sizeof *entry);
  *entry = (struct entry){.bytes = *bytes, .cost = cost, .input = stock->input};
  *bytes = (struct bytes){0};
  VEC_PUSH(&corpus->all, entry);
  VEC_PUSH(&stock->untraced, entry);
  return entry;
}

/* Whether it comes to some site at a small part of the price that it took so far. */
static bool is_shortcut(const struct corpus *corpus, struct input *input, const struct find *find) {
  double price =
      SHORTCUT_FACTOR *
      price_of(&(struct entry){.bytes = find->bytes, .cost = find->cost, .input = input});
  VEC_EACH (hit, &find->hits) {
    const struct entry *cheapest =
        hit->site < corpus->knowledge.site_count ? corpus->cheapest[hit->site] : NULL;
    if (cheapest && price < price_of(cheapest)) return true;
  }
  return false;
}

static double absorb_find(struct corpus *corpus, struct stock *stock, struct find *find) {
  struct novelty novelty =
      knowledge_add_hits(&corpus->knowledge, find->hits.items, find->hits.count);
  novelty.directions += find->recount_gain;
  bool shortcut = is_shortcut(corpus, stock->input, find);
  if (!novelty.directions && !novelty.counts && !shortcut && stock->entries.count) return 0;
  struct entry *entry = add_entry(corpus, stock, &find->bytes, find->cost);
  entry->promising = novelty.directions || shortcut;
  stock->promising += entry->promising;
  entry->cheapest_at = find->recount_gain;
  entry->unchecked = find->unchecked;
  if (entry->unchecked && (novelty.directions || entry->cost < CHECK_BELOW_COST))
    VEC_PUSH(&stock->unchecked[entry->promising], entry);
  VEC_PUSH(&stock->entries, entry);
  VEC_PUSH(&stock->family->entries, entry);
  VEC_EACH (hit, &find->hits) {
    if (hit->site >= corpus->knowledge.site_count) continue;
    entry->nearness = MAX(entry->nearness, corpus->nearness[hit->site]);
    stock->nearness = MAX(stock->nearness, entry->nearness);
    struct entry **cheapest = &corpus->cheapest[hit->site];
    if (*cheapest && price_of(*cheapest) <= price_of(entry)) continue;
    if (*cheapest) (*cheapest)->cheapest_at--;
    *cheapest = entry;
    entry->cheapest_at++;
  }
  corpus->directions += novelty.directions;
  corpus->finds += novelty.directions > 0;
  return novelty.directions ? sqrt(novelty.directions) : 0.1;
}

void corpus_add_originals(struct corpus *corpus) {
  VEC_EACH (stock, &corpus->stocks) {
    const struct input *input = stock->input;
    const struct baseline *baseline = &input->baselines[MODE_PLAIN];
    struct find find = {bytes_copy(input->original.data, input->original.size),
                        baseline->cost,
                        {baseline->hits.items, baseline->hits.count, 0},
                        false,
                        0};
    absorb_find(corpus, stock, &find);
    if (!stock->promising) stock->rank = ++stock->family->ordinary;
  }
}

static void absorb_resistance(struct corpus *corpus, uint32_t site, struct entry *entry) {
  uint64_t *index = table_at(&corpus->resistance_of, site);
  if (!*index) {
    VEC_PUSH(&corpus->resistances, (struct resistance){.site = site});
    *index = corpus->resistances.count;
  }
  struct resistance *resistance = &corpus->resistances.items[*index - 1];
  resistance->count++;
  if (!resistance->witness || price_of(entry) < 2 * price_of(resistance->witness))
    resistance->witness = entry;
}

static void absorb_token(struct family *family, const struct token *token) {
  if (family->token_count < FAMILY_MAX_TOKENS &&
      table_add(&family->known_tokens, hash_bytes(token->bytes, token->size, 0)))
    family->tokens[family->token_count++] = *token;
}

double corpus_absorb(struct corpus *corpus, struct stock *stock, struct task *task) {
  double worth = 0;
  VEC_EACH (find, &task->finds)
    worth += absorb_find(corpus, stock, find);
  knowledge_merge(&corpus->knowledge, &task->knowledge);
  struct entry *traced = task->parents[0].entry;
  VEC_EACH (step, &task->steps) {
    if (stock->step_count >= MAX_WAITING_STEPS) break;
    add_entry(corpus, stock, step, traced->cost)->is_step = true;
    stock->step_count++;
  }
  VEC_EACH (site, &task->resisted)
    absorb_resistance(corpus, *site, traced);
  VEC_EACH (token, &task->new_tokens)
    absorb_token(stock->family, token);
  if (task->fields.count && !traced->fields.count) {
    traced->fields = task->fields;
    task->fields = (fields_t){0};
  }
  for (size_t i = 0; task->kind == TASK_MUTATE && i < task->parent_count; i++)
    task->parents[i].entry->mutated += task->parents[i].work;
  return worth;
}

static double merit_of(const struct entry *entry) {
  if (entry->is_step) return 0.5;
  double merit = 1 + (entry->promising && entry->cheapest_at ? 6 : 0) +
                 (entry->cheapest_at ? 4 + sqrt(entry->cheapest_at) : 0);
  return merit * changes_favour(entry->nearness);
}

/* Of the untraced, the best for its price; among equals the latest, which is furthest along. */
static struct entry *take_untraced(struct stock *stock) {
  entries_t *list = &stock->untraced;
  size_t best = 0;
  double best_score = 0;
  for (size_t i = 0; i < list->count; i++) {
    const struct entry *entry = list->items[i];
    uint64_t price_class = 1 + entry->cost * PRICE_TRACED_BRANCH / PRICE_TRACE;
    double score = merit_of(entry) / (double)price_class;
    if (score >= best_score) best = i, best_score = score;
  }
  struct entry *entry = list->items[best];
  memmove(list->items + best, list->items + best + 1, (--list->count - best) * sizeof *list->items);
  stock->step_count -= entry->is_step;
  stock->promising -= entry->promising;
  return entry;
}

static struct entry *any_of(const entries_t *entries, struct rng *rng) {
  return entries->items[rng_below(rng, entries->count)];
}

/* Of a few at random, the one that has had least for its merit. */
static struct entry *neediest(const entries_t *entries, struct rng *rng,
                              double (*received)(const struct entry *entry)) {
  struct entry *best = NULL;
  double least = INFINITY;
  for (size_t i = 0; i < TOURNAMENT && i <= entries->count; i++) {
    struct entry *entry = any_of(entries, rng);
    double share = received(entry) / merit_of(entry);
    if (!best || share < least) best = entry, least = share;
  }
  return best;
}

static double tracing_received(const struct entry *entry) {
  return (1.0 + entry->traces) * (double)(PRICE_TRACE + entry->cost * PRICE_TRACED_BRANCH);
}

/* A slow entry gives fewer runs for the same work, so it gets less of that too. */
static double mutation_received(const struct entry *entry) {
  return ((double)entry->mutated + 1e6) * pow(price_of(entry), 0.35);
}

void corpus_plan_solve(struct stock *stock, struct task *task) {
  bool again = !stock->untraced.count || rng_one_in(&task->rng, 8);
  struct entry *entry =
      again ? neediest(&stock->entries, &task->rng, tracing_received) : take_untraced(stock);
  task->parents[task->parent_count++].entry = entry;
  task->traces = entry->traces++;
}

void corpus_plan_mutate(struct stock *stock, struct task *task) {
  const entries_t *kin = &stock->family->entries;
  bool can_borrow = !stock->input->pins.count;
  while (task->parent_count < TASK_MAX_PARENTS) {
    bool borrows = can_borrow && rng_one_in(&task->rng, BORROW_ONE_IN);
    struct entry *entry = borrows ? any_of(kin, &task->rng)
                                  : neediest(&stock->entries, &task->rng, mutation_received);
    entry->mutated += task->max_work / TASK_MAX_PARENTS / 4; /* so that the next pick differs */
    task->parents[task->parent_count++] = (struct parent){entry, entry->fields, 0};
  }
  while (task->donor_count < TASK_MAX_DONORS) {
    const entries_t *from = task->donor_count % 2 ? kin : &stock->entries;
    task->donors[task->donor_count++] = &any_of(from, &task->rng)->bytes;
  }
  task->tokens = stock->family->tokens;
  task->token_count = stock->family->token_count;
}

void corpus_plan_checks(struct stock *stock, struct task *task) {
  for (int promising = 1; promising >= 0; promising--) {
    entries_t *waiting = &stock->unchecked[promising];
    while (waiting->count && task->backlog_count < TASK_MAX_BACKLOG) {
      struct entry *entry = waiting->items[--waiting->count];
      entry->unchecked = false;
      task->backlog[task->backlog_count++] = entry;
    }
  }
}

struct resistance *corpus_next_resistance(struct corpus *corpus, const struct sites *sites) {
  struct resistance *best = NULL;
  double best_score = 0;
  VEC_EACH (resistance, &corpus->resistances) {
    if (corpus->knowledge.seen[resistance->site]) continue;
    const struct site_info *site = sites_at(sites, resistance->site);
    double tried = 1.0 + resistance->insisted;
    double score = sqrt(site->counted && site->role == ROLE_LIBRARY ? 2.0 + site->behind : 1) /
                   (tried * tried) / sqrt(price_of(resistance->witness));
    score *= changes_favour(corpus->nearness[resistance->site]);
    if (score > best_score) best = resistance, best_score = score;
  }
  return best;
}
