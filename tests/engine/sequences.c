/* Edits and mutations of sequences keep each argument with an object that can be there. */
#include "engine/search/sequences/mutate.h"
#include "tests/engine/unit.h"

/* list *create(int), item *make(const char *) and void add(list *, item *). */
enum { CREATE, MAKE, ADD, FUNCTION_COUNT };
enum { LIST = 1, ITEM, TYPE_COUNT };

static struct api_slot create_slots[] = {{.slot = {.kind = SLOT_NUMBER, .size = 4}}},
                       make_slots[] = {{.slot = {.kind = SLOT_TEXT, .flags = SLOT_NULLABLE}}},
                       add_slots[] = {{.slot = {.kind = SLOT_OBJECT, .type = LIST}},
                                      {.slot = {.kind = SLOT_OBJECT, .type = ITEM}}};
static struct api_function functions[] = {
    {.id = 1, .slots = {create_slots, 1, 0}, .result_type = LIST},
    {.id = 2, .slots = {make_slots, 1, 0}, .result_type = ITEM},
    {.id = 3, .slots = {add_slots, 2, 0}}};
static struct api_type types[TYPE_COUNT];
static struct api_constant constants[] = {{"ONE", 1}, {"FOUR", 4}};
static const struct api api = {.functions = {functions, FUNCTION_COUNT, 0},
                               .types = {types, TYPE_COUNT, 0},
                               .constants = {constants, 2, 0}};

/* create(), make(), add() of the two, and another make(). */
static sequence_t small_sequence(void) {
  sequence_t sequence = {0};
  for (size_t i = 0; i < 4; i++)
    VEC_PUSH(&sequence, step_create(&functions[i < FUNCTION_COUNT ? i : MAKE]));
  for (uint8_t i = 0; i < 2; i++)
    sequence.items[ADD].arguments[i] = (struct sequence_argument){ARGUMENT_OBJECT, .step = i};
  return sequence;
}

TEST(later_steps_keep_their_objects_and_go_with_them) {
  sequence_t sequence = small_sequence();
  sequence_insert(&sequence, 1, step_create(&functions[MAKE]));
  assert_int_equal(sequence.items[3].arguments[0].step, 0);
  assert_int_equal(sequence.items[3].arguments[1].step, 2);
  sequence_remove(&sequence, 1);
  assert_int_equal(sequence.items[2].arguments[1].step, 1);
  sequence_remove(&sequence, 1);
  assert_int_equal(sequence.count, 2);
  assert_ptr_equal(sequence.items[1].function, &functions[MAKE]);
  sequence_free(&sequence);
}

TEST(only_whole_steps_decode) {
  sequence_t sequence = small_sequence();
  struct bytes bytes = {0};
  sequence_encode(&sequence, &bytes);
  sequence_free(&sequence);
  size_t whole = 0;
  for (size_t size = 0; size <= bytes.size; size++) {
    whole += sequence_decode(&api, &(struct bytes){bytes.data, size, 0}, &sequence);
    sequence_free(&sequence);
  }
  assert_int_equal(whole, 5);
  bytes_free(&bytes);
}

TEST(mutation_gives_well_typed_sequences_that_grow) {
  struct sites *sites = sites_create();
  struct vocabulary vocabulary = vocabulary_create(&(struct vocabulary_request){
      &api, &(struct inventory){0}, &(sample_files_t){0}, sites, NULL});
  sequence_t donor = small_sequence(), parent = {0};
  struct sequence_mutator mutator = {&vocabulary, (double[]){1, 1, 1}, &(struct rng){1},
                                     .donors = &donor, .donor_count = 1};
  struct bytes child = {0};
  size_t most_adds = 0;
  for (int round = 0; round < 5000; round++) {
    sequence_mutate(&mutator, &parent, &child);
    sequence_free(&parent);
    assert_true(sequence_decode(&api, &child, &parent));
    size_t adds = 0;
    VEC_EACH (step, &parent) {
      if (step->function != &functions[ADD]) continue;
      adds++;
      for (size_t i = 0; i < 2; i++) {
        assert_int_equal(step->arguments[i].form, ARGUMENT_OBJECT);
        assert_ptr_equal(parent.items[step->arguments[i].step].function, &functions[i]);
      }
    }
    if (adds > most_adds) most_adds = adds;
  }
  assert_true(most_adds > 16);
  bytes_free(&child);
  sequence_free(&parent);
  sequence_free(&donor);
  vocabulary_free(&vocabulary);
  sites_destroy(sites);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(later_steps_keep_their_objects_and_go_with_them),
      cmocka_unit_test(only_whole_steps_decode),
      cmocka_unit_test(mutation_gives_well_typed_sequences_that_grow)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
