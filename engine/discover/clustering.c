#include "engine/discover/clustering.h"

#include "support/table.h"

struct clustering {
  probes_t *probes;
  size_t *representatives; /* for each probe, the index of its cluster's */
};

static const struct input *input_at(const struct clustering *clustering, size_t index) {
  return clustering->probes->items[index].target->input;
}

static bool is_representative(const struct clustering *clustering, size_t index) {
  return !clustering->probes->items[index].skip.reason &&
         clustering->representatives[index] == index;
}

static struct clustering start_alone(probes_t *probes) {
  struct clustering clustering = {probes, xcalloc(probes->count, sizeof(size_t))};
  for (size_t i = 0; i < probes->count; i++)
    clustering.representatives[i] = i;
  return clustering;
}

static void join_equal_paths(const struct clustering *clustering) {
  struct table firsts = {0}; /* for a path, an index plus 1 */
  for (size_t i = 0; i < clustering->probes->count; i++) {
    if (!is_representative(clustering, i)) continue;
    uint64_t *first = table_at(&firsts, clustering->probes->items[i].path);
    if (!*first) *first = i + 1;
    clustering->representatives[i] = *first - 1;
  }
  table_free(&firsts);
}

/* Equal for targets that can take each other's candidates. */
static uint64_t hash_compatibility(const struct target *target) {
  const struct input *input = target->input;
  if (input->pins.count || input->kind->is_number) return input->id;
  return input_hash_format(input, target->family);
}

/* The indexes of the representatives that pass a site that no earlier one does. Numbers come last.
 */
static struct table find_essential(const struct clustering *clustering) {
  struct table passed = {0}, essential = {0};
  for (int numbers = 0; numbers < 2; numbers++)
    for (size_t i = 0; i < clustering->probes->count; i++) {
      if (!is_representative(clustering, i) || input_at(clustering, i)->kind->is_number != numbers)
        continue;
      VEC_EACH (site, &clustering->probes->items[i].sites)
        if (table_add(&passed, *site)) table_add(&essential, i);
    }
  table_free(&passed);
  return essential;
}

/* Keeps the essential representatives, and an even spread of the rest. Each of the others joins the
 * last compatible one before it. */
static void reduce_count(const struct clustering *clustering) {
  struct table essential = find_essential(clustering), last_compatible = {0};
  size_t count = clustering->probes->count, others = 0, number = 0;
  for (size_t i = 0; i < count; i++)
    others += is_representative(clustering, i) && !table_get(&essential, i);
  size_t room = essential.count < USUAL_CLUSTERS * 3 / 4 ? USUAL_CLUSTERS - essential.count
                                                         : USUAL_CLUSTERS / 4;
  for (size_t i = 0; i < count; i++) {
    if (!is_representative(clustering, i)) continue;
    struct probe *probe = &clustering->probes->items[i];
    uint64_t *last = table_at(&last_compatible, hash_compatibility(probe->target));
    bool stays = table_get(&essential, i) || others <= room || number++ * room % others < room;
    if (!stays && *last)
      clustering->representatives[i] = *last - 1;
    else if (!stays && probe->target->input->kind->is_number)
      skip_set(&probe->skip, SKIP_TOO_MANY_NUMBERS, NULL);
    else
      *last = i + 1;
  }
  for (size_t i = 0; i < count; i++)
    clustering->representatives[i] = clustering->representatives[clustering->representatives[i]];
  table_free(&last_compatible);
  table_free(&essential);
}

/* With fewer clusters than shards, several shards take the same one, each with its own seed. */
static void skip_other_shards(const struct clustering *clustering, uint64_t shard,
                              uint64_t shards) {
  size_t clusters = 0, number = 0;
  for (size_t i = 0; i < clustering->probes->count; i++)
    clusters += is_representative(clustering, i);
  size_t parts = clusters < shards ? clusters : shards;
  for (size_t i = 0; parts && i < clustering->probes->count; i++)
    if (is_representative(clustering, i) && number++ % parts != (shard - 1) % parts)
      skip_set(&clustering->probes->items[i].skip, SKIP_OTHER_SHARD, NULL);
}

static struct inventory finish(const struct clustering *clustering) {
  struct inventory inventory = {0};
  probes_t *probes = clustering->probes;
  for (size_t i = 0; i < probes->count; i++) {
    const struct probe *representative = &probes->items[clustering->representatives[i]];
    struct inventory_item item = {.input = probes->items[i].target->input};
    skip_set(&item.skip, representative->skip.reason, representative->skip.detail);
    if (!item.skip.reason) item.target = representative->target;
    VEC_PUSH(&inventory.items, item);
  }
  for (size_t i = 0; i < probes->count; i++) {
    struct probe *probe = &probes->items[i];
    if (is_representative(clustering, i))
      VEC_PUSH(&inventory.targets, probe->target);
    else
      target_destroy(probe->target);
    skip_free(&probe->skip);
    VEC_FREE(&probe->sites);
  }
  VEC_FREE(probes);
  free(clustering->representatives);
  return inventory;
}

struct inventory cluster_inputs(probes_t *probes, uint64_t shard, uint64_t shards) {
  struct clustering clustering = start_alone(probes);
  join_equal_paths(&clustering);
  reduce_count(&clustering);
  skip_other_shards(&clustering, shard, shards);
  return finish(&clustering);
}

struct inventory cluster_each_alone(probes_t *probes) {
  struct clustering clustering = start_alone(probes);
  return finish(&clustering);
}
