#include "support/deadline.h"
#include "support/files.h"
#include "support/pool.h"
#include "support/process.h"
#include "support/table.h"
#include "tests/engine/unit.h"

#include <math.h>
#include <stdatomic.h>

static void assert_absolute(const char *base, const char *path, const char *wanted) {
  char *absolute = path_absolute(base, path);
  assert_string_equal(absolute, wanted);
  free(absolute);
}

TEST(paths_are_folded_by_spelling) {
  assert_absolute("/a/b", "c", "/a/b/c");
  assert_absolute("/a/b", "../c/./d//e/", "/a/c/d/e");
  assert_absolute("/a/b", "/x/../../..", "/");
  assert_absolute("/", "..a/...", "/..a/...");
  assert_string_equal(path_below("/a/b/", "/a/b/c"), "c");
  assert_string_equal(path_below("/a/b", "/a/b"), "");
  assert_null(path_below("/a/b", "/a/bc"));
}

TEST(a_table_keeps_every_key_as_it_grows) {
  struct table table = {0};
  for (uint64_t i = 0; i < 10000; i++)
    *table_at(&table, i << 40) = i + 1;
  for (uint64_t i = 0; i < 10000; i++)
    assert_int_equal(table_get(&table, i << 40), i + 1);
  assert_int_equal(table_get(&table, 1), 0);
  assert_true(table_add(&table, 1));
  assert_false(table_add(&table, 1));
  table_free(&table);
}

struct sums {
  struct pool *pool;
  atomic_size_t total;
};

static void add_index(void *context, size_t index) { ((struct sums *)context)->total += index; }

static void add_many(void *context, size_t index) {
  (void)index;
  pool_for(((struct sums *)context)->pool, 100, add_index, context);
}

TEST(loops_nest_on_a_pool_of_any_size) {
  for (unsigned threads = 1; threads <= 4; threads++) {
    struct sums sums = {pool_create(threads), 0};
    pool_for(sums.pool, 50, add_many, &sums);
    assert_int_equal(sums.total, 50 * 4950);
    pool_destroy(sums.pool);
  }
}

TEST(a_command_gets_its_words_input_and_environment) {
  struct bytes output = {0}, feed = bytes_copy("fed", 3);
  char *argv[] = {"sh", "-c",     "cat; printf ' %s %s' \"$1\" \"$WORD\"; exit 3",
                  "sh", "$(a b)", NULL};
  struct command command = {
      .argv = argv, .environment = (char *[]){"WORD=set", NULL}, .feed = &feed, .output = &output};
  assert_int_equal(process_run(&command), 3);
  assert_string_equal(bytes_text(&output), "fed $(a b) set");
  bytes_free(&output);
  bytes_free(&feed);
}

TEST(a_command_may_be_missing_or_endless) {
  assert_int_equal(process_run(&(struct command){.argv = (char *[]){"/no/such", NULL}}),
                   PROCESS_NOT_STARTED);
  assert_int_equal(
      process_run(&(struct command){.argv = (char *[]){"sleep", "1000", NULL}, .timeout_ms = 1}),
      PROCESS_TIMED_OUT);
}

static void sleep_long(void *statuses, size_t index) {
  ((int *)statuses)[index] =
      process_run(&(struct command){.argv = (char *[]){"sleep", "1000", NULL}});
}

TEST(a_deadline_holds_for_the_jobs_of_its_thread) {
  struct pool *pool = pool_create(2);
  int statuses[2] = {0};
  assert_true(isinf(deadline_after(INFINITY, 0.5)));
  deadline_set(clock_seconds() + 1000);
  assert_in_range(deadline_after(INFINITY, 0.5) - clock_seconds(), 400, 500);
  assert_in_range(deadline_after(200, 0.5) - clock_seconds(), 100, 200);
  assert_false(process_interrupted());
  deadline_set(clock_seconds() + 0.01);
  pool_for(pool, COUNT_OF(statuses), sleep_long, statuses);
  assert_true(statuses[0] == PROCESS_TIMED_OUT && statuses[1] == PROCESS_TIMED_OUT);
  assert_true(process_interrupted() && !process_signalled());
  deadline_set(INFINITY);
  pool_destroy(pool);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(paths_are_folded_by_spelling),
      cmocka_unit_test(a_table_keeps_every_key_as_it_grows),
      cmocka_unit_test(loops_nest_on_a_pool_of_any_size),
      cmocka_unit_test(a_command_gets_its_words_input_and_environment),
      cmocka_unit_test(a_deadline_holds_for_the_jobs_of_its_thread),
      cmocka_unit_test(a_command_may_be_missing_or_endless)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
