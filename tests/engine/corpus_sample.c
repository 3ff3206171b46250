#include "engine/corpus/sample.h"
#include "engine/execute/input_kinds.h"
#include "support/files.h"
#include "support/tuning.h"
#include "tests/engine/unit.h"

static char directory[] = "/tmp/symtest-sample-XXXXXX";

/* Each is its own number, as text. The second needs a failure. */
static void save(size_t count) {
  struct input input = {&(struct invocation){.test = "t"}, input_kind_named("literal"), .key = 1,
                        .id = 2, .origin = "t.c:3"};
  struct target target = {.input = &input};
  struct bytes *all = xcalloc(count + 1, sizeof *all);
  target_candidates_t candidates = {0};
  for (size_t i = 0; i < count; i++) {
    bytes_printf(&all[i], "%zu", i);
    VEC_PUSH(&candidates, (struct target_candidate){&target, &all[i], {.place = i == 1}});
  }
  assert_true(corpus_sample_save(directory, &candidates));
  for (size_t i = 0; i < count; i++)
    bytes_free(&all[i]);
  free(all);
  VEC_FREE(&candidates);
}

static cases_t load(void) {
  cases_t cases = {0};
  corpus_sample_load(directory, &cases);
  return cases;
}

static void programs_come_back_with_their_inputs(void **state) {
  (void)state;
  save(3);
  save(0); /* a run with no finds leaves the last sample */
  cases_t cases = load();
  assert_int_equal(cases.count, 2);
  assert_string_equal(bytes_text(&cases.items[1].bytes), "2");
  assert_string_equal(cases.items[1].origin, "t.c:3");
  assert_string_equal(cases.items[1].kind, "literal");
  assert_int_equal(cases.items[1].input_id, 2);
  cases_free(&cases);
}

static void a_large_corpus_is_sampled_to_its_end(void **state) {
  (void)state;
  save((size_t)4 * SAMPLE_MAX_PROGRAMS);
  cases_t cases = load();
  assert_int_equal(cases.count, SAMPLE_MAX_PROGRAMS);
  assert_true(strtol(bytes_text(&cases.items[cases.count - 1].bytes), NULL, 10) >
              3L * SAMPLE_MAX_PROGRAMS);
  cases_free(&cases);
}

static void a_file_that_is_cut_short_is_read_as_far_as_it_goes(void **state) {
  (void)state;
  save(3);
  char *path = path_absolute(directory, ".corpus");
  struct bytes whole = {0};
  assert_true(file_read(path, &whole));
  size_t most = 0;
  for (size_t size = 0; size < whole.size; size++) {
    assert_true(file_write(path, whole.data, size));
    cases_t cases = load();
    most = cases.count > most ? cases.count : most;
    cases_free(&cases);
  }
  assert_int_equal(most, 1);
  bytes_free(&whole);
  free(path);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(programs_come_back_with_their_inputs),
      cmocka_unit_test(a_large_corpus_is_sampled_to_its_end),
      cmocka_unit_test(a_file_that_is_cut_short_is_read_as_far_as_it_goes),
  };
  if (!mkdtemp(directory)) return 1;
  int failures = cmocka_run_group_tests(tests, NULL, NULL);
  tree_remove(directory);
  return failures;
}
