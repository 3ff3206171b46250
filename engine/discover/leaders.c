#include "engine/discover/leaders.h"

#include "support/hash.h"
#include "support/table.h"

/* More could not each get a useful share of a run, and each lengthens the baseline. */
enum { USUAL_LEADERS = 400 };

/* The first input with this key, which is `input` if there has been none. */
static struct input *first_with(struct table *firsts, uint64_t key, struct input *input) {
  uint64_t *first = table_at(firsts, key);
  if (!*first) *first = (uintptr_t)input;
  return (struct input *)(uintptr_t)*first;
}

/* Inputs that share it can take each other's content. */
static uint64_t kinship_of(const struct input *input) {
  if (input->pins.count || input->shape.kind == INPUT_CONSTANT) return input->id;
  uint64_t form =
      input_min_size(input) << 16 | input->shape.traits << 8 | input->shape.element_size;
  return hash_number(form, hash_number(input->shape.max_size, input->family));
}

/* Those that pass a site that no earlier one does, by id. */
static struct table find_pioneers(const inputs_t *inputs) {
  struct table passed = {0}, pioneers = {0};
  for (int constants = 0; constants < 2; constants++)
    VEC_EACH (input, inputs) {
      if (!input_leads(*input) || ((*input)->shape.kind == INPUT_CONSTANT) != constants) continue;
      VEC_EACH (site, &(*input)->sites)
        if (table_add(&passed, *site)) table_add(&pioneers, (*input)->id);
    }
  table_free(&passed);
  return pioneers;
}

/* Keeps every pioneer and an even spread of the rest. The others follow their nearest kin. */
static void thin_out(const inputs_t *inputs) {
  struct table pioneers = find_pioneers(inputs), kin = {0};
  size_t others = 0, number = 0;
  VEC_EACH (input, inputs)
    others += input_leads(*input) && !table_get(&pioneers, (*input)->id);
  size_t room =
      pioneers.count < USUAL_LEADERS * 3 / 4 ? USUAL_LEADERS - pioneers.count : USUAL_LEADERS / 4;
  VEC_EACH (item, inputs) {
    struct input *input = *item;
    if (!input_leads(input)) continue;
    uint64_t *nearest = table_at(&kin, kinship_of(input));
    bool stays =
        table_get(&pioneers, input->id) || others <= room || number++ * room % others < room;
    if (!stays && *nearest)
      input->leader = (struct input *)(uintptr_t)*nearest;
    else if (!stays && input->shape.kind == INPUT_CONSTANT)
      input_skip(input, "one of too many numbers, and others reach the same code");
    else
      *nearest = (uintptr_t)input;
  }
  VEC_EACH (input, inputs)
    (*input)->leader = (*input)->leader->leader;
  table_free(&kin);
  table_free(&pioneers);
}

/* With fewer leaders than shards, several shards take the same one, each with its own seed. */
static void keep_own_shard(struct shard shard, const inputs_t *inputs) {
  size_t count = 0, number = 0;
  VEC_EACH (input, inputs)
    count += input_leads(*input);
  size_t parts = count < shard.count ? count : shard.count;
  VEC_EACH (input, inputs)
    if (parts && input_leads(*input))
      (*input)->elsewhere = number++ % parts != (shard.index - 1) % parts;
  VEC_EACH (input, inputs) {
    (*input)->elsewhere = (*input)->leader->elsewhere;
    if ((*input)->elsewhere) input_skip(*input, "left to another shard");
  }
}

void leaders_choose(const inputs_t *inputs, struct shard shard) {
  struct table paths = {0};
  VEC_EACH (input, inputs)
    if (!(*input)->skip_reason) (*input)->leader = first_with(&paths, (*input)->path, *input);
  table_free(&paths);
  thin_out(inputs);
  keep_own_shard(shard, inputs);
}
