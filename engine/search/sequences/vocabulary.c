#include "engine/search/sequences/vocabulary.h"

#include "engine/api/own_texts.h"
#include "engine/debuginfo/debuginfo.h"
#include "support/hash.h"
#include "support/table.h"

#include <math.h>

static void add_uses(struct vocabulary *vocabulary, uint32_t index) {
  const struct api *api = vocabulary->api;
  const struct api_function *function = vocabulary->callables.items[index].function;
  for (uint32_t output = 0; output <= function->slots.count; output++) {
    uint16_t own = api_output_type(function, output);
    const struct slot *slot = output ? &function->slots.items[output - 1].slot : NULL;
    bool takes = slot && slot->kind == SLOT_OBJECT && !(slot->flags & SLOT_INITIALISES);
    bool makes = !takes || slot->flags & SLOT_MAY_BE_FRESH;
    for (uint16_t type = 1; own != NO_TYPE && type < api->types.count; type++) {
      if (takes && api_converts(api, type, own))
        VEC_PUSH(&vocabulary->takers[type], (struct use){index, output - 1});
      if (makes && api_converts(api, own, type))
        VEC_PUSH(&vocabulary->makers[type], (struct use){index, output});
    }
  }
}

static void add_borrowings(struct vocabulary *vocabulary, const struct api_function *getter) {
  uint16_t type = getter->slots.items->slot.type;
  VEC_EACH (callable, &vocabulary->callables) {
    const struct api_function *taker = callable->function;
    for (size_t object = 0; object < taker->slots.count; object++) {
      const struct slot *slot = &taker->slots.items[object].slot;
      if (slot->kind != SLOT_OBJECT || slot->flags & (SLOT_CONST | SLOT_INITIALISES) ||
          !api_converts(vocabulary->api, slot->type, type))
        continue;
      for (size_t text = 0; text < taker->slots.count; text++)
        if (own_text_is_replaced(getter, taker, text))
          VEC_PUSH(&vocabulary->borrowings, (struct borrowing){getter, taker, object, text});
    }
  }
}

static void add_sites(struct vocabulary *vocabulary, const struct vocabulary_request *request) {
  struct table by_symbol = {0}; /* gives an index plus 1 */
  VEC_EACH (callable, &vocabulary->callables)
    if (callable->function->symbol)
      *table_at(&by_symbol, hash_text(callable->function->symbol, 0)) =
          callable - vocabulary->callables.items + 1;
  for (uint32_t i = 0; i < sites_count(request->sites); i++) {
    const struct site_info *site = sites_at(request->sites, i);
    uint64_t number = table_get(&by_symbol, hash_text(site->function, 0));
    if (number - 1 >= vocabulary->callables.count || !site->has_counter) continue;
    struct callable *callable = &vocabulary->callables.items[number - 1];
    VEC_PUSH(&callable->sites, i);
    if (request->proximity)
      callable->steering = fmax(callable->steering, sqrt(proximity_weight(request->proximity[i])));
  }
  table_free(&by_symbol);
}

static void add_text(struct vocabulary *vocabulary, const struct bytes *text, struct table *seen) {
  if (table_add(seen, bytes_hash(text, 0))) VEC_PUSH(&vocabulary->texts, text);
}

/* A target's family says which function reads its input. */
static void add_first_values(struct vocabulary *vocabulary,
                             const struct vocabulary_request *request) {
  struct table by_family = {0}, seen = {0};
  VEC_EACH (callable, &vocabulary->callables)
    for (int is_number = 0; callable->function->symbol && is_number < 2; is_number++)
      *table_at(&by_family, target_family(debuginfo_callee_hash(callable->function->symbol),
                                          is_number)) = callable - vocabulary->callables.items + 1;
  VEC_EACH (item, &request->inventory->items) {
    const struct input *input = item->input;
    if (input->kind->is_sequence || item->is_repeat) continue;
    if (!input->kind->is_number) add_text(vocabulary, &input->original, &seen);
    uint64_t number = item->own ? table_get(&by_family, item->own->family) : 0;
    if (number - 1 >= vocabulary->callables.count) continue;
    struct callable *callable = &vocabulary->callables.items[number - 1];
    VEC_PUSH(input->kind->is_number ? &callable->numbers : &callable->texts, &input->original);
  }
  VEC_EACH (sample, request->samples)
    add_text(vocabulary, sample, &seen);
  table_free(&by_family);
  table_free(&seen);
}

struct vocabulary vocabulary_create(const struct vocabulary_request *request) {
  const struct api *api = request->api;
  struct vocabulary vocabulary = {api, .takers = xcalloc(api->types.count, sizeof(uses_t)),
                                  .makers = xcalloc(api->types.count, sizeof(uses_t))};
  VEC_EACH (function, &api->functions) {
    bool reads_field = function->is_helper && function->result_flags & RESULT_IS_TEXT;
    if (function->uncallable || reads_field) continue;
    VEC_PUSH(&vocabulary.callables, (struct callable){function, .steering = 1});
    add_uses(&vocabulary, vocabulary.callables.count - 1);
  }
  VEC_EACH (function, &api->functions)
    if (!function->uncallable && function->result_flags & RESULT_IS_TEXT && function->slots.count)
      add_borrowings(&vocabulary, function);
  add_sites(&vocabulary, request);
  add_first_values(&vocabulary, request);
  return vocabulary;
}

static void free_first_values(struct vocabulary *vocabulary) {
  VEC_EACH (callable, &vocabulary->callables) {
    VEC_FREE(&callable->texts);
    VEC_FREE(&callable->numbers);
  }
  VEC_FREE(&vocabulary->texts);
}

void vocabulary_free(struct vocabulary *vocabulary) {
  free_first_values(vocabulary);
  VEC_EACH (callable, &vocabulary->callables)
    VEC_FREE(&callable->sites);
  for (size_t type = 0; type < vocabulary->api->types.count; type++) {
    VEC_FREE(&vocabulary->takers[type]);
    VEC_FREE(&vocabulary->makers[type]);
  }
  free(vocabulary->takers);
  free(vocabulary->makers);
  VEC_FREE(&vocabulary->callables);
  VEC_FREE(&vocabulary->borrowings);
}

struct vocabulary *vocabulary_edition_create(const struct vocabulary *vocabulary,
                                             const struct inventory *inventory,
                                             const sample_files_t *samples) {
  struct vocabulary *edition = xmemdup(vocabulary, sizeof *vocabulary);
  edition->texts = (first_values_t){0};
  edition->callables = (__typeof__(edition->callables)){0};
  VEC_EACH (callable, &vocabulary->callables)
    VEC_PUSH(&edition->callables, (struct callable){callable->function, .sites = callable->sites,
                                                    .steering = callable->steering});
  add_first_values(edition,
                   &(struct vocabulary_request){.inventory = inventory, .samples = samples});
  return edition;
}

void vocabulary_edition_destroy(struct vocabulary *edition) {
  free_first_values(edition);
  VEC_FREE(&edition->callables);
  free(edition);
}

static int by_function(const void *function, const void *callable) {
  const struct api_function *wanted = function,
                            *found = ((const struct callable *)callable)->function;
  return (wanted > found) - (wanted < found);
}

const struct callable *vocabulary_callable(const struct vocabulary *vocabulary,
                                           const struct api_function *function) {
  return VEC_FIND(&vocabulary->callables, function, by_function);
}

double *vocabulary_weigh(const struct vocabulary *vocabulary, const struct sites *sites,
                         const uint8_t *seen, uint32_t site_count) {
  double *weights = xcalloc(vocabulary->callables.count, sizeof *weights);
  VEC_EACH (callable, &vocabulary->callables) {
    double unseen = 0;
    VEC_EACH (site, &callable->sites)
      if (*site < site_count && !(seen[*site] & SEEN_NORMAL))
        unseen += 1.0 + sites_at(sites, *site)->behind;
    weights[callable - vocabulary->callables.items] =
        callable->steering * (SEQUENCE_BASE_WEIGHT + log2(1 + unseen));
  }
  return weights;
}
