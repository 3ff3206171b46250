/* What the tracer labels, and what it has forgotten by the next run in the same process. */
#include "runtime/trace/tracer.h"
#include "runtime/trace/shadow.h"
#include "support/alloc.h"
#include "tests/engine/unit.h"

static uint8_t input[2 * TRACER_FLAGGED_PAGES * PAGE];
static struct trace *trace;

static void begin(size_t size, struct trace_window window) {
  if (!trace) trace = xcalloc(1, sizeof *trace);
  assert_true(tracer_init());
  tracer_undo_run();
  trace->header = (struct trace_header){.node_limit = TRACE_MAX_NODES, .window = window};
  tracer_begin(trace, input, size, size);
}

TEST(only_the_window_has_labels) {
  begin(100, (struct trace_window){40, 10});
  assert_false(shadow_holds_input(input, 0, 100));
  tracer_label_memory(input, 0, 100);
  assert_true(shadow_holds_input(input, 0, 100));
  for (long i = 0; i < 100; i++)
    assert_int_equal(input_offset_of(input + i), i >= 40 && i < 50 ? i : -1);
  assert_int_equal(term_length().label, 0);
  assert_false(shadow_holds_input(input + 40, 60, 10));
}

/* The larger input has labels in more pages than the tracer keeps track of. */
TEST(no_label_is_left_for_the_next_run) {
  static const size_t sizes[] = {3 * PAGE, sizeof input};
  for (size_t i = 0; i < COUNT_OF(sizes); i++) {
    begin(sizes[i], (struct trace_window){0});
    tracer_label_memory(input, 0, sizes[i]);
    assert_true(shadow_any(input + sizes[i] - 1, 1));
    begin(sizes[i], (struct trace_window){0});
    assert_false(shadow_any(input, sizes[i]));
  }
}

TEST(no_node_is_left_for_the_next_run) {
  for (int run = 0; run < 2; run++) {
    begin(100, (struct trace_window){0});
    assert_int_equal(term_with(OP_XOR, term_input(99, 1), 5).label, 3);
    assert_int_equal(trace->header.node_count, 4);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(only_the_window_has_labels),
                                     cmocka_unit_test(no_node_is_left_for_the_next_run),
                                     cmocka_unit_test(no_label_is_left_for_the_next_run)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
