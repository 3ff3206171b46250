#include "engine/execute/input_kinds.h"
#include "engine/search/padding.h"
#include "engine/search/shape/editing.h"
#include "engine/search/shape/insertions.h"
#include "engine/search/shape/learn.h"
#include "engine/search/shape/streaks.h"
#include "tests/engine/unit.h"

#include <string.h>

enum { VALUE = 1, ELEMENT = 10, LENGTH = 11, TYPE = 12 };

static struct input_read byte_read(uint32_t at, int32_t depth, uint32_t line) {
  return (struct input_read){at, at, at + 1, depth, VALUE, line, 0, 0, false};
}

static bool has_span(const input_spans_t *spans, uint32_t start, uint32_t end) {
  VEC_EACH (span, spans)
    if (span->start == start && span->end == end) return true;
  return false;
}

TEST(a_call_spans_what_it_reads) {
  struct bytes input = bytes_copy("[[12]],3", 8);
  struct input_read items[] = {byte_read(0, 0, ELEMENT),   byte_read(1, 64, ELEMENT),
                               byte_read(2, 128, ELEMENT), byte_read(4, 64, TYPE),
                               byte_read(5, 0, TYPE),      byte_read(7, 0, ELEMENT)};
  struct repeatables repeatables = {0};
  struct shape shape =
      shape_learn(&(input_reads_t){.items = items, .count = COUNT_OF(items)}, &input, &repeatables);
  assert_true(has_span(&shape.spans, 2, 4));
  assert_true(has_span(&shape.spans, 1, 5));
  assert_true(has_span(&repeatables.nesting, 0, 1));
  assert_true(has_span(&repeatables.turns, 0, 7));
  assert_false(has_span(&repeatables.nesting, 0, 7));
  assert_int_equal(shape.lengths.count, 0);
  assert_int_equal(shape.last_read, 7);
  shape_free(&shape);
  repeatables_free(&repeatables);
  bytes_free(&input);
}

/* Two chunks, each with a length of two bytes and that many more. */
TEST(a_length_follows_the_span_that_it_measures) {
  struct bytes input = bytes_copy("\0\3xyz\0\1w", 8);
  struct input_read items[] = {{0, 0, 2, 0, VALUE, LENGTH, 0, 0, true},
                               {5, 5, 7, 0, VALUE, LENGTH, 0, 0, true}};
  struct repeatables repeatables = {0};
  struct shape shape =
      shape_learn(&(input_reads_t){.items = items, .count = COUNT_OF(items)}, &input, &repeatables);
  assert_int_equal(shape.lengths.count, 2);
  struct edited_child child = {&input, .max_size = 1000, .length_count = 2};
  memcpy(child.lengths, shape.lengths.items, 2 * sizeof *child.lengths);
  uint8_t added[300] = {0};
  child_splice(&child, 3, 1, added, sizeof added);
  assert_memory_equal(input.data, "\x01\x2ex", 3);
  child_splice(&child, input.size - 1, 0, (const uint8_t *)"uv", 2);
  assert_memory_equal(input.data + 303, "z\0\3uvw", 6);
  child_splice(&child, 2, 301, added, 0);
  assert_int_equal(input.size, 8);
  assert_memory_equal(input.data, "\0\1z\0\3uvw", 8);
  shape_free(&shape);
  repeatables_free(&repeatables);
  bytes_free(&input);
}

TEST(an_input_of_a_fixed_size_is_written_over) {
  struct bytes input = bytes_copy("abcd", 4);
  struct edited_child child = {&input, .min_size = 4, .max_size = 4};
  child_splice(&child, 2, 0, (const uint8_t *)"xyz", 3);
  assert_int_equal(input.size, 4);
  assert_memory_equal(input.data, "abxy", 4);
  bytes_free(&input);
}

TEST(an_answer_is_inserted_before_what_it_would_replace) {
  struct input input = {.kind = input_kind_named("stdin"),
                        .original = bytes_copy("_Z1fi", 5),
                        .format = {.element_size = 1, .grows = true, .max_size = 100}};
  struct traced_candidate traced = {&input, input.original, input.original.size};
  struct patch patch = {4, 'P'};
  struct answer answer = {ANSWER_SOLVED, .patches = &patch, .patch_count = 1, .length = 5};
  struct bytes child = {0};
  assert_true(insertion_make(&traced, &answer, false, &child));
  assert_string_equal(bytes_text(&child), "_Z1fPi");
  assert_true(insertion_make(&traced, &answer, true, &child));
  traced.bytes.data[2] = 0;
  assert_false(insertion_make(&traced, &answer, true, &child));
  answer.patch_count = 0;
  assert_false(insertion_make(&traced, &answer, false, &child));
  bytes_free(&child);
  bytes_free(&input.original);
}

/* One line accepts three bytes and not the fourth, which another line then looks at. */
TEST(a_streak_ends_where_a_byte_goes_another_way) {
  struct branch branches[] = {{.site = 5}, {.site = 5}, {.site = 5}, {.site = 6}, {.site = 9}};
  struct input_read items[] = {byte_read(2, 0, ELEMENT), byte_read(3, 0, ELEMENT),
                               byte_read(4, 0, ELEMENT), byte_read(5, 0, ELEMENT),
                               byte_read(5, 0, TYPE)};
  for (uint32_t i = 0; i < COUNT_OF(items); i++)
    items[i].branch = i;
  struct trace_copy trace = {.branches = {branches, COUNT_OF(branches), 0}};
  input_reads_t reads = {items, COUNT_OF(items), 0};
  streaks_t streaks = streaks_of_trace(&trace, &reads);
  assert_int_equal(streaks.count, 1);
  assert_memory_equal(streaks.items, (&(struct streak){2, 5, ELEMENT, 3}), sizeof(struct streak));
  VEC_FREE(&streaks);
  branches[3].site = 5;
  assert_int_equal(streaks_of_trace(&trace, &reads).count, 0);
}

TEST(a_later_trace_is_padded_with_what_the_last_bytes_were_tested_for) {
  struct input input = {.kind = input_kind_named("stdin"),
                        .original = bytes_copy("key=value", 9),
                        .format = {.element_size = 1, .grows = true, .max_size = 100}};
  struct input_read items[] = {byte_read(3, 0, TYPE), byte_read(8, 0, ELEMENT)};
  items[0].compared = '=', items[1].compared = ';';
  assert_int_equal(
      padding_traces_wanted(&input, &(input_reads_t){items, 1, 0}, input.original.size), 0);
  input_reads_t reads = {items, COUNT_OF(items), 0};
  assert_int_equal(padding_traces_wanted(&input, &reads, input.original.size), 2);
  struct input bounded = input;
  bounded.format.max_size = 20;
  assert_int_equal(padding_traces_wanted(&bounded, &reads, input.original.size), 0);
  struct repeatables repeatables = {0};
  struct task task = {.kind = TASK_SOLVE,
                      .target = &(struct target){.input = &input},
                      .rng = {1},
                      .parents = {{.shape = shape_learn(&reads, &input.original, &repeatables)}}};
  struct bytes bytes = bytes_copy("key=value", 9);
  padding_add(&task, &bytes);
  assert_int_equal(bytes.size, 9);
  task.traces = 1;
  padding_add(&task, &bytes);
  assert_int_equal(strspn((const char *)bytes.data + 9, "a"), SOLVE_PADDING_BYTES);
  task.traces = 2, bytes.size = 9;
  padding_add(&task, &bytes);
  assert_int_equal(strspn((const char *)bytes.data + 9, "a;"), SOLVE_PADDING_BYTES);
  assert_non_null(strchr(bytes_text(&bytes), ';'));
  bytes_free(&bytes);
  shape_free(&task.parents[0].shape);
  repeatables_free(&repeatables);
  bytes_free(&input.original);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_call_spans_what_it_reads),
      cmocka_unit_test(a_length_follows_the_span_that_it_measures),
      cmocka_unit_test(a_streak_ends_where_a_byte_goes_another_way),
      cmocka_unit_test(a_later_trace_is_padded_with_what_the_last_bytes_were_tested_for),
      cmocka_unit_test(an_input_of_a_fixed_size_is_written_over),
      cmocka_unit_test(an_answer_is_inserted_before_what_it_would_replace)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
