#include "engine/discover/clustering.h"

#include "support/hash.h"
#include "support/table.h"

#include <sys/param.h>

struct clustering {
  struct inventory *inventory;
  uint64_t shard, shards;
  probes_t probes; /* each has the inventory's item of the same index, once it has been added */
  /* For each probe. An input that leads to a relation can show what one without it cannot, whatever
   * its path. It is a copy, since another thread may be taking the target's baseline again. */
  VEC(uint32_t) relations;
  size_t *representatives; /* for each probe, the index of its cluster's */
  bool *is_repeat;         /* for each probe */
};

static const struct input *input_at(const struct clustering *clustering, size_t index) {
  return clustering->probes.items[index].target->input;
}

static bool is_new(const struct clustering *clustering, size_t index) {
  return index >= clustering->inventory->items.count;
}

/* A driver's input belongs to no cluster, and every shard explores it. */
static bool is_representative(const struct clustering *clustering, size_t index) {
  if (input_at(clustering, index)->kind->is_sequence) return false;
  return is_new(clustering, index)
             ? !clustering->probes.items[index].skip.reason &&
                   clustering->representatives[index] == index
             : inventory_is_representative(&clustering->inventory->items.items[index]);
}

static size_t count_clusters(const struct clustering *clustering) {
  size_t count = 0;
  for (size_t i = 0; i < clustering->probes.count; i++)
    count += is_representative(clustering, i);
  return count;
}

/* A representative that has joined another cluster takes its members along. */
static void follow_representatives(const struct clustering *clustering) {
  for (size_t i = 0; i < clustering->probes.count; i++)
    clustering->representatives[i] = clustering->representatives[clustering->representatives[i]];
}

static void join_repeats(const struct clustering *clustering) {
  struct table firsts = {0}; /* gives an index plus 1 */
  for (size_t i = 0; i < clustering->probes.count; i++) {
    const struct probe *probe = &clustering->probes.items[i];
    const struct input *input = probe->target->input;
    if (!input->kind->in_source) continue;
    uint64_t use = probe->skip.reason ? probe->skip.reason : probe->path;
    uint64_t *first = table_at(&firsts, hash_text(input->origin, hash_number(use, input->key)));
    if (!*first) *first = i + 1;
    if (!is_new(clustering, i)) continue;
    clustering->representatives[i] = *first - 1;
    clustering->is_repeat[i] = *first - 1 != i;
  }
  table_free(&firsts);
}

/* A number, or a text with pins, cannot stand in for another; nor can one whose path is unknown. */
static void join_equal_paths(const struct clustering *clustering, bool from_same_places) {
  struct table firsts = {0}; /* gives an index plus 1 */
  for (size_t i = 0; i < clustering->probes.count; i++) {
    const struct probe *probe = &clustering->probes.items[i];
    const struct input *input = probe->target->input;
    if (!is_representative(clustering, i) || !probe->sites.count || input->pins.count ||
        input->kind->is_number)
      continue;
    uint64_t *first = table_at(&firsts, (from_same_places ? probe->context : probe->path) +
                                            clustering->relations.items[i]);
    if (!*first) *first = i + 1;
    if (is_new(clustering, i)) clustering->representatives[i] = *first - 1;
  }
  table_free(&firsts);
  follow_representatives(clustering);
}

/* Equal for targets that can take each other's candidates. */
static uint64_t hash_compatibility(const struct target *target) {
  const struct input *input = target->input;
  if (input->pins.count) return input->id;
  return input_hash_format(input, target->family);
}

/* The indexes of the representatives that pass a site that no earlier one does, or are among the
 * first to lead to a relation. Numbers come last. */
static struct table find_essential(const struct clustering *clustering) {
  struct table passed = {0}, relations = {0}, essential = {0};
  for (int numbers = 0; numbers < 2; numbers++)
    for (size_t i = 0; i < clustering->probes.count; i++) {
      if (!is_representative(clustering, i) || input_at(clustering, i)->kind->is_number != numbers)
        continue;
      VEC_EACH (site, &clustering->probes.items[i].sites)
        if (table_add(&passed, *site)) table_add(&essential, i);
      uint32_t relation = clustering->relations.items[i];
      if (relation && ++*table_at(&relations, relation) <= RELATION_INPUTS)
        table_add(&essential, i);
    }
  table_free(&relations);
  table_free(&passed);
  return essential;
}

/* Keeps the essential representatives, and an even spread of the rest. Each of the others joins the
 * last compatible one before it. */
static void reduce_count(const struct clustering *clustering) {
  struct table essential = find_essential(clustering), last_compatible = {0};
  size_t count = clustering->probes.count, others = 0, earlier = 0, number = 0;
  for (size_t i = 0; i < count; i++)
    if (is_representative(clustering, i) && !table_get(&essential, i))
      ++*(is_new(clustering, i) ? &others : &earlier);
  size_t room = essential.count < USUAL_CLUSTERS * 3 / 4 ? USUAL_CLUSTERS - essential.count
                                                         : USUAL_CLUSTERS / 4;
  room -= MIN(room, earlier);
  for (size_t i = 0; i < count; i++) {
    if (!is_representative(clustering, i)) continue;
    struct probe *probe = &clustering->probes.items[i];
    uint64_t *last = table_at(&last_compatible, hash_compatibility(probe->target));
    bool stays = !is_new(clustering, i) || table_get(&essential, i) || others <= room ||
                 number++ * room % others < room;
    if (!stays && *last)
      clustering->representatives[i] = *last - 1;
    else
      *last = i + 1;
  }
  follow_representatives(clustering);
  table_free(&last_compatible);
  table_free(&essential);
}

/* With fewer clusters than shards, several shards take the same one, each with its own seed. */
static void skip_other_shards(const struct clustering *clustering) {
  uint64_t shard = clustering->shard, shards = clustering->shards;
  size_t clusters = count_clusters(clustering), number = 0;
  size_t parts = clusters < shards ? clusters : shards;
  for (size_t i = 0; parts && i < clustering->probes.count; i++)
    if (is_representative(clustering, i) && number++ % parts != (shard - 1) % parts)
      skip_set(&clustering->probes.items[i].skip, SKIP_OTHER_SHARD, NULL);
}

/* Moves the probes that are no inputs to the inventory, once each. What is an input in one run is
 * not listed for another. */
static void set_aside_no_inputs(probes_t *probes, struct inventory *inventory) {
  struct table listed = {0};
  VEC_EACH (probe, probes)
    if (!probe->is_no_input)
      table_add(&listed, hash_text(probe->target->input->origin, probe->target->input->key));
  size_t kept = 0;
  VEC_EACH (probe, probes) {
    struct input *input = probe->target->input;
    if (!probe->is_no_input) {
      probes->items[kept++] = *probe;
    } else if (table_add(&listed, hash_text(input->origin, input->key))) {
      VEC_PUSH(&inventory->no_inputs, (struct inventory_item){input, .skip = probe->skip});
      target_destroy(probe->target);
      VEC_FREE(&probe->sites);
    } else {
      probe_free(probe);
    }
  }
  probes->count = kept;
  table_free(&listed);
}

static void start_alone(struct clustering *clustering, probes_t *probes) {
  set_aside_no_inputs(probes, clustering->inventory);
  VEC_EACH (probe, probes) {
    const struct target *target = probe->target;
    VEC_PUSH(&clustering->probes, *probe);
    VEC_PUSH(&clustering->relations,
             target->input->kind->is_number ? 0 : target->baselines[MODE_TRACED].relation);
  }
  VEC_FREE(probes);
  size_t count = clustering->probes.count;
  clustering->representatives = xcalloc(count, sizeof(size_t));
  clustering->is_repeat = xcalloc(count, sizeof(bool));
  for (size_t i = 0; i < count; i++)
    clustering->representatives[i] = i;
}

/* A representative comes before its members. Calibration may since have skipped or replaced it. */
static void add_items(const struct clustering *clustering) {
  struct inventory *inventory = clustering->inventory;
  for (size_t i = inventory->items.count; i < clustering->probes.count; i++) {
    const struct probe *probe = &clustering->probes.items[i];
    size_t index = clustering->representatives[i];
    const struct inventory_item *representative = index < i ? &inventory->items.items[index] : NULL;
    const struct skip *skip = representative ? &representative->skip : &probe->skip;
    struct target *own = probe->target, *target = representative ? representative->target : own;
    bool can_run = !skip->reason || skip->reason == SKIP_OTHER_SHARD;
    struct inventory_item item = {own->input, can_run ? own : NULL, skip->reason ? NULL : target,
                                  .is_repeat = clustering->is_repeat[i]};
    skip_set(&item.skip, skip->reason, skip->detail);
    VEC_PUSH(&inventory->items, item);
    VEC_PUSH(&inventory->targets, own);
  }
  free(clustering->representatives);
  free(clustering->is_repeat);
}

struct clustering *clustering_create(struct inventory *inventory, uint64_t shard, uint64_t shards) {
  return xmemdup(&(struct clustering){inventory, shard, .shards = shards},
                 sizeof(struct clustering));
}

void clustering_destroy(struct clustering *clustering) {
  VEC_EACH (probe, &clustering->probes) {
    skip_free(&probe->skip);
    VEC_FREE(&probe->sites);
  }
  VEC_FREE(&clustering->probes);
  VEC_FREE(&clustering->relations);
  free(clustering);
}

void clustering_add(struct clustering *clustering, probes_t *probes) {
  start_alone(clustering, probes);
  join_repeats(clustering);
  if (count_clusters(clustering) > FEW_INPUTS) join_equal_paths(clustering, true);
  if (count_clusters(clustering) > USUAL_CLUSTERS) join_equal_paths(clustering, false);
  reduce_count(clustering);
  skip_other_shards(clustering);
  add_items(clustering);
}

void cluster_each_alone(probes_t *probes, struct inventory *inventory) {
  struct clustering *clustering = clustering_create(inventory, 1, 1);
  start_alone(clustering, probes);
  add_items(clustering);
  clustering_destroy(clustering);
}
