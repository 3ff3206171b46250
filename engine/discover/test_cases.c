#include "engine/discover/test_cases.h"

#include "engine/discover/listed_cases.h"
#include "engine/discover/printed_cases.h"
#include "support/hash.h"
#include "support/table.h"
#include "support/text.h"

#include <inttypes.h>

struct counted {
  test_results_t tests;
  VEC(const char *) owners; /* for each, the name of the test that it is a case of, or null */
};

static bool is_failure(enum test_status status) {
  return status == TEST_FAILED || status == TEST_TIMED_OUT;
}

static void add(struct counted *counted, const struct test_result *test, const char *owner) {
  char *output = is_failure(test->status) ? xstrdup(text_or(test->output, "")) : NULL;
  VEC_PUSH(&counted->tests,
           (struct test_result){xstrdup(test->name), test->status, test->seconds, output});
  VEC_PUSH(&counted->owners, owner);
}

/* gtest_discover_tests() and its kin register each case as a test that selects it by an argument.
 */
static bool is_registered_case(const invocations_t *invocations, const test_results_t *cases) {
  return cases->count == 1 && invocations->count && (*invocations->items)->arguments.count > 1;
}

static bool read_cases(const struct test_result *test, const invocations_t *invocations,
                       test_results_t *cases) {
  if (!test->output || test->status == TEST_SKIPPED) return false;
  struct output_lines lines = output_lines_split(test->output);
  bool whole = printed_cases_read(test, &lines, cases) &&
               listed_cases_read(test, &lines, invocations, cases);
  output_lines_free(&lines);
  return whole && cases->count && !is_registered_case(invocations, cases);
}

static void add_test_or_cases(struct counted *counted, const struct test_result *test,
                              const invocations_t *invocations) {
  test_results_t cases = {0};
  bool split = read_cases(test, invocations, &cases), any_failed = false;
  VEC_EACH (each, &cases)
    any_failed |= is_failure(each->status);
  if (any_failed && !is_failure(test->status)) split = false; /* it is meant to fail */
  for (size_t i = 0; split && i < cases.count; i++)
    add(counted, &cases.items[i], test->name);
  /* A test may fail outside its cases, as with a leak that is found at its exit. */
  if (!split || (is_failure(test->status) && !any_failed)) add(counted, test, NULL);
  test_results_clear(&cases);
}

static void rename_test(struct test_result *test, char *name) {
  free(test->name);
  test->name = name;
}

/* A case whose name is not its alone, or is a mere number, gets its test's too. What is then still
 * alike is numbered. */
static void make_names_unique(struct counted *counted) {
  struct table uses = {0}, numbers = {0};
  VEC_EACH (test, &counted->tests)
    ++*table_at(&uses, hash_text(test->name, 0));
  for (size_t i = 0; i < counted->tests.count; i++) {
    struct test_result *test = &counted->tests.items[i];
    const char *owner = counted->owners.items[i];
    bool is_number = !test->name[strspn(test->name, "0123456789")];
    if (owner && (is_number || table_get(&uses, hash_text(test->name, 0)) > 1))
      rename_test(test, xformat("%s%s%s", owner, *test->name ? ": " : "", test->name));
    uint64_t number = ++*table_at(&numbers, hash_text(test->name, 0));
    if (number > 1) rename_test(test, xformat("%s (%" PRIu64 ")", test->name, number));
  }
  table_free(&uses);
  table_free(&numbers);
}

test_results_t test_cases_of(const test_results_t *tests, const noted_processes_t *processes) {
  struct counted counted = {0};
  invocations_t *invocations = xcalloc(tests->count, sizeof *invocations);
  VEC_EACH (noted, processes)
    if (noted->is_ours && noted->test_index < tests->count)
      VEC_PUSH(&invocations[noted->test_index], noted->invocation);
  for (size_t i = 0; i < tests->count; i++) {
    add_test_or_cases(&counted, &tests->items[i], &invocations[i]);
    VEC_FREE(&invocations[i]);
  }
  free(invocations);
  make_names_unique(&counted);
  VEC_FREE(&counted.owners);
  return counted.tests;
}
