#include "engine/corpus/matching.h"

#include "support/hash.h"
#include "support/table.h"
#include "support/text.h"

static uint64_t hash_name(const char *test, const char *origin) {
  return hash_text(origin, hash_text(test, 0));
}

/* For each input's id, and each stream's name, an index plus 1. Of equals, the first wins. */
static struct table index_inputs(const struct inventory *inventory) {
  struct table index = {0};
  for (size_t i = inventory->items.count; i-- > 0;) {
    const struct input *input = inventory->items.items[i].input;
    *table_at(&index, input->id) = i + 1;
    if (!input->kind->is_stream) continue;
    char *test = text_printable("%s", input->invocation->test);
    char *origin = text_printable("%s", input->origin);
    *table_at(&index, hash_name(test, origin)) = i + 1;
    free(test);
    free(origin);
  }
  return index;
}

matched_cases_t match_cases(const cases_t *cases, const struct inventory *inventory) {
  struct table index = index_inputs(inventory);
  matched_cases_t matches = {0};
  VEC_EACH (stored, cases) {
    uint64_t number = table_get(&index, stored->input_id);
    if (!number) number = table_get(&index, hash_name(stored->test, stored->origin));
    VEC_PUSH(&matches,
             (struct matched_case){stored, number ? &inventory->items.items[number - 1] : NULL});
  }
  table_free(&index);
  return matches;
}
