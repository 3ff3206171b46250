/* What the corpus keeps, and in which order it hands entries out. */
#include "engine/corpus/selection.h"
#include "tests/engine/small_corpus.h"
#include "tests/engine/unit.h"

#include <string.h>

/* Offers the first queue a candidate that passes one site, and gives the reward in thousandths. */
static int offer(struct small_corpus *small, const char *text, struct hit hit, uint64_t cost) {
  struct find find = {bytes_copy(text, strlen(text)), cost, {&hit, 1, 0}, .unsanitized = true};
  double reward = corpus_add_find(&small->corpus, small->corpus.queues.items, &find);
  bytes_free(&find.bytes);
  return (int)(reward * 1000);
}

static struct hit hit_of(uint32_t site, uint8_t bit) {
  return (struct hit){.site = site, .bit = bit};
}

TEST(every_unchanged_input_is_an_entry_even_if_it_adds_nothing) {
  struct small_corpus small;
  small_corpus_init(&small);
  const struct queue *first = corpus_queue_of(&small.corpus, small.targets.items[0]),
                     *second = corpus_queue_of(&small.corpus, small.targets.items[1]);
  assert_int_equal(second->entries.count, 1);
  assert_ptr_equal(first->family, second->family);
  assert_int_equal(first->rank, 0);
  assert_int_equal(second->rank, 1);
  assert_int_equal(small.corpus.directions, 1);
  small_corpus_free(&small);
}

TEST(a_find_is_kept_for_a_new_direction_or_count_and_only_once) {
  struct small_corpus small;
  small_corpus_init(&small);
  assert_int_equal(offer(&small, "new", hit_of(1, 1), SMALL_COST), 1000);
  assert_int_equal(offer(&small, "old", hit_of(1, 1), SMALL_COST), 0);
  assert_in_range(offer(&small, "two", hit_of(1, 2), SMALL_COST), 1, 999);
  assert_int_equal(offer(&small, "far", hit_of(SMALL_SITES, 1), SMALL_COST), 0);
  assert_int_equal(small.corpus.queues.items[0].entries.count, 3);
  assert_int_equal(small.corpus.directions, 2);
  small_corpus_free(&small);
}

TEST(a_far_cheaper_way_to_a_site_replaces_the_known_one) {
  struct small_corpus small;
  small_corpus_init(&small);
  const struct entry *original = small.corpus.cheapest[0];
  assert_int_equal(offer(&small, "half", hit_of(0, 1), SMALL_COST / 2), 0);
  assert_int_not_equal(offer(&small, "fast", hit_of(0, 1), 1), 0);
  assert_string_equal(bytes_text(&small.corpus.cheapest[0]->bytes), "fast");
  assert_int_equal(original->cheapest_at, 0);
  small_corpus_free(&small);
}

TEST(an_entry_is_less_rare_once_others_pass_its_sites) {
  uint32_t counts[ENTRY_RARE_SITES + 1] = {99};
  struct rarity first = {0}, second = {0};
  for (size_t site = 0; site < COUNT_OF(counts); site++)
    rarity_add(&first, &counts[site]);
  assert_float_equal(rarity_value(&first), ENTRY_RARE_SITES, 1e-6);
  rarity_add(&second, &counts[1]);
  assert_float_equal(rarity_value(&first), ENTRY_RARE_SITES - 0.5, 1e-6);
  assert_float_equal(rarity_value(&second), 0.5, 1e-6);
}

TEST(new_directions_go_to_the_sanitizers_first_and_once) {
  struct small_corpus small;
  small_corpus_init(&small);
  struct queue *queue = small.corpus.queues.items;
  offer(&small, "direction", hit_of(1, 1), 1);
  offer(&small, "count", hit_of(1, 2), 1);
  assert_string_equal(bytes_text(&select_to_sanitize(queue)->bytes), "direction");
  assert_string_equal(bytes_text(&select_to_sanitize(queue)->bytes), "count");
  assert_null(select_to_sanitize(queue));
  small_corpus_free(&small);
}

TEST(partial_matches_are_bounded_traced_and_never_mutated) {
  struct small_corpus small;
  small_corpus_init(&small);
  struct queue *queue = small.corpus.queues.items;
  for (int i = 0; i <= MAX_WAITING_PARTIALS; i++) {
    struct partial partial = {bytes_copy("part", 4), false};
    corpus_add_partial(&small.corpus, queue, &partial, 1);
    bytes_free(&partial.bytes);
  }
  struct rng rng = {1};
  size_t traced = 0;
  for (int i = 0; i < 4 * MAX_WAITING_PARTIALS; i++) {
    traced += select_to_trace(queue, &rng)->is_partial;
    assert_false(select_to_mutate(queue, &rng)->is_partial);
  }
  assert_int_equal(traced, MAX_WAITING_PARTIALS);
  small_corpus_free(&small);
}

static const char *next_untraced(struct queue *queue, struct rng *rng) {
  size_t waiting = queue->untraced.count;
  const struct entry *entry = NULL;
  while (queue->untraced.count == waiting)
    entry = select_to_trace(queue, rng);
  return bytes_text(&entry->bytes);
}

TEST(a_lead_is_traced_before_new_counts_and_a_cheap_entry_before_a_dear_one) {
  struct small_corpus small;
  small_corpus_init(&small);
  struct queue *queue = small.corpus.queues.items;
  struct rng rng = {1};
  offer(&small, "first", hit_of(1, 1), 10);
  next_untraced(queue, &rng);
  next_untraced(queue, &rng);
  corpus_add_partial(&small.corpus, queue, &(struct partial){bytes_copy("part", 4), false}, 10);
  corpus_add_partial(&small.corpus, queue, &(struct partial){bytes_copy("lead", 4), true}, 10);
  offer(&small, "cheap", hit_of(1, 2), 100);
  offer(&small, "dear", hit_of(1, 4), 2000);
  static const char *const order[] = {"lead", "cheap", "dear", "part"};
  for (size_t i = 0; i < COUNT_OF(order); i++)
    assert_string_equal(next_untraced(queue, &rng), order[i]);
  small_corpus_free(&small);
}

static size_t count_borrowed(const struct queue *queue) {
  struct rng rng = {1};
  size_t borrowed = 0;
  for (int i = 0; i < 1000; i++)
    borrowed += select_to_mutate(queue, &rng)->target != queue->target;
  return borrowed;
}

TEST(an_input_with_pins_borrows_no_entry) {
  struct small_corpus small;
  small_corpus_init(&small);
  assert_in_range(count_borrowed(small.corpus.queues.items), 1, 500);
  VEC_PUSH(&small.inputs[0].pins, (struct pin){0, 2});
  assert_int_equal(count_borrowed(small.corpus.queues.items), 0);
  VEC_FREE(&small.inputs[0].pins);
  small_corpus_free(&small);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_unchanged_input_is_an_entry_even_if_it_adds_nothing),
      cmocka_unit_test(a_find_is_kept_for_a_new_direction_or_count_and_only_once),
      cmocka_unit_test(a_far_cheaper_way_to_a_site_replaces_the_known_one),
      cmocka_unit_test(an_entry_is_less_rare_once_others_pass_its_sites),
      cmocka_unit_test(new_directions_go_to_the_sanitizers_first_and_once),
      cmocka_unit_test(partial_matches_are_bounded_traced_and_never_mutated),
      cmocka_unit_test(a_lead_is_traced_before_new_counts_and_a_cheap_entry_before_a_dear_one),
      cmocka_unit_test(an_input_with_pins_borrows_no_entry)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
