#include "engine/discover/wanted_inputs.h"

#include "engine/execute/input_kinds.h"
#include "support/hash.h"
#include "support/text.h"

/* Of a test's name as cases hold it. */
static uint64_t hash_test(const struct invocation *invocation) {
  char *name = text_printable("%s", invocation->test);
  uint64_t hash = hash_text(name, 0);
  free(name);
  return hash;
}

enum { MARK_COUNT = 3 };

/* Its key, its place and its content. Standard input and arguments have no place but their test,
 * and one number is like too many others. */
static void list_marks(const struct stored_case *stored, const struct input_kind *kind,
                       uint64_t marks[MARK_COUNT]) {
  uint64_t seed = hash_text(stored->kind, 0);
  uint64_t place = hash_text(stored->origin, seed);
  marks[0] = stored->key;
  marks[1] = kind->in_source || kind->has_path ? place : hash_text(stored->test, place);
  marks[2] = hash_number(stored->content, kind->is_number ? place : seed);
}

struct wanted_inputs wanted_inputs_of(const cases_t *cases, const invocations_t *invocations) {
  struct wanted_inputs wanted = {0};
  struct table tests = {0};
  VEC_EACH (invocation, invocations)
    table_add(&tests, hash_test(*invocation));
  VEC_EACH (stored, cases) {
    const struct input_kind *kind = input_kind_named(stored->kind);
    if (!kind || kind->is_sequence) continue;
    uint64_t marks[MARK_COUNT], test = hash_text(stored->test, 0);
    list_marks(stored, kind, marks);
    for (size_t i = 0; i < MARK_COUNT; i++)
      table_add(&wanted.marks, marks[i]);
    *table_at(&wanted.counts, test) += table_add(&wanted.marks, hash_number(stored->key, test));
    wanted.in_any_test |= stored->finding && !table_get(&tests, test);
  }
  table_free(&tests);
  return wanted;
}

void wanted_inputs_free(struct wanted_inputs *wanted) {
  table_free(&wanted->marks);
  table_free(&wanted->counts);
}

bool wanted_inputs_include(const struct wanted_inputs *wanted, const struct input *input) {
  struct stored_case stored = case_of_input(input);
  uint64_t marks[MARK_COUNT];
  list_marks(&stored, input->kind, marks);
  case_free(&stored);
  for (size_t i = 0; i < MARK_COUNT; i++)
    if (table_get(&wanted->marks, marks[i])) return true;
  return false;
}

bool wanted_inputs_name(const struct wanted_inputs *wanted, const struct invocation *invocation,
                        uint64_t key) {
  return table_get(&wanted->marks, hash_number(key, hash_test(invocation)));
}

size_t wanted_inputs_count(const struct wanted_inputs *wanted,
                           const struct invocation *invocation) {
  return wanted->in_any_test ? SIZE_MAX : table_get(&wanted->counts, hash_test(invocation));
}
