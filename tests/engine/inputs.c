#include "engine/search/mutator.h"
#include "tests/engine/unit.h"

#include <string.h>

static const struct input_format text_format = {true, true, true, true, 1, .max_size = 1 << 20};

static struct input input_of(const char *original, struct input_format format) {
  return (struct input){.format = format, .original = {(uint8_t *)original, strlen(original), 0}};
}

/* `wanted` is null if the candidate is to be refused. */
static void assert_fit(const struct input *input, const char *given, size_t size,
                       const char *wanted) {
  struct bytes candidate = bytes_copy(given, size);
  assert_int_equal(input_fit(input, &candidate), wanted != NULL);
  if (wanted) assert_int_equal(candidate.size, strlen(wanted));
  if (wanted) assert_string_equal(bytes_text(&candidate), wanted);
  bytes_free(&candidate);
}

TEST(a_candidate_takes_the_format_of_its_input) {
  struct input text = input_of("abcd", text_format),
               fixed = input_of("abcd", (struct input_format){.element_size = 1});
  struct input pairs =
      input_of("abcd", (struct input_format){true, true, .element_size = 2, .max_size = 64});
  assert_fit(&text, "xy\0z", 4, "xy");
  assert_fit(&text, "longer", 6, "longer");
  assert_fit(&fixed, "longer", 6, "long");
  assert_fit(&fixed, "x", 1, "xbcd");
  assert_fit(&pairs, "12345", 5, "1234");
  text.format.storage_size = 5;
  assert_fit(&text, "longer", 6, "longe");
}

TEST(pins_may_move_but_not_go) {
  struct input input = input_of("key=value;", text_format);
  VEC_PUSH(&input.pins, (struct pin){3, 1});
  VEC_PUSH(&input.pins, (struct pin){9, 1});
  assert_fit(&input, "k=longer value;x", 16, "k=longer value;x");
  assert_fit(&input, "key value;", 10, NULL);
  assert_fit(&input, "a;b=c", 5, NULL);
  uint8_t mask[4] = {0};
  input_mark_pins(&input, &(struct bytes){(uint8_t *)"a=;b", 4, 0}, mask);
  assert_memory_equal(mask, "\0\1\1\0", 4);
  VEC_FREE(&input.pins);
}

/* Returns the range of sizes that mutation reached, as smallest << 16 | largest. */
static size_t mutate_often(size_t parent_size, size_t min_size, size_t max_size) {
  struct rng rng = {1};
  struct bytes parent = {0}, child = {0}, donor = bytes_copy("12345 donor", 11);
  bytes_resize(&parent, parent_size);
  struct field field = {1000000, 4}; /* of an ancestor that was longer */
  struct mutator mutator = {.rng = &rng,
                            .fields = &(fields_t){&field, 1, 1},
                            .tokens = &(struct token){3, "abc"},
                            .donors = (const struct bytes *[]){&donor},
                            .token_count = 1,
                            .donor_count = 1,
                            .min_size = min_size,
                            .max_size = max_size,
                            .element_size = 1};
  size_t smallest = SIZE_MAX, largest = 0;
  for (int i = 0; i < 20000; i++) {
    mutator_make(&mutator, &parent, &child);
    if (child.size < smallest) smallest = child.size;
    if (child.size > largest) largest = child.size;
  }
  bytes_free(&parent);
  bytes_free(&child);
  bytes_free(&donor);
  return smallest << 16 | largest;
}

TEST(mutation_uses_all_sizes_and_no_others) {
  assert_int_equal(mutate_often(8, 8, 8), 8 << 16 | 8);
  assert_int_equal(mutate_often(8, 0, 64), 0 << 16 | 64);
  assert_int_equal(mutate_often(0, 0, 16), 0 << 16 | 16);
  assert_int_equal(mutate_often(3000, 2990, 3010), 2990 << 16 | 3010);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_candidate_takes_the_format_of_its_input),
                                     cmocka_unit_test(pins_may_move_but_not_go),
                                     cmocka_unit_test(mutation_uses_all_sizes_and_no_others)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
