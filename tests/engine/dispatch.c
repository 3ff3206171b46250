/* Tasks reach the threads in both orders: the repeatable one, and whenever a thread is free. */
#include "engine/search/dispatch.h"
#include "tests/engine/unit.h"

#include <stdatomic.h>
#include <unistd.h>

enum { THREADS = 3, TASKS = 60, MAX_SLOTS = 16, PATIENCE_MS = 60000 };

struct ledger {
  size_t planned, merged, in_slot[MAX_SLOTS];
  size_t known[TASKS]; /* how many had been merged when each was planned */
  size_t order[TASKS]; /* of absorbing */
  atomic_size_t ran;
  size_t awaited; /* the first task waits until this many others have run */
};

static bool plan(void *context, size_t slot) {
  struct ledger *ledger = context;
  if (ledger->planned == TASKS) return false;
  ledger->known[ledger->planned] = ledger->merged;
  ledger->in_slot[slot] = ledger->planned++;
  return true;
}

static void run(void *context, size_t slot) {
  struct ledger *ledger = context;
  for (int ms = 0; !ledger->in_slot[slot] && ledger->ran < ledger->awaited && ms < PATIENCE_MS;
       ms++)
    usleep(1000);
  ledger->ran++;
}

static void merge(void *context, size_t slot) {
  struct ledger *ledger = context;
  ledger->order[ledger->merged++] = ledger->in_slot[slot];
}

/* Returns the number of slots. */
static size_t run_all(struct ledger *ledger, bool repeatable) {
  struct dispatch dispatch = {pool_create(THREADS), THREADS, repeatable, plan, run, merge, ledger};
  assert_in_range(dispatch_slots(&dispatch), THREADS, MAX_SLOTS);
  dispatch_run(&dispatch);
  pool_destroy(dispatch.pool);
  assert_int_equal(ledger->merged, TASKS);
  assert_int_equal(ledger->ran, TASKS);
  return dispatch_slots(&dispatch);
}

TEST(test_a_slow_task_does_not_change_a_repeatable_order) {
  struct ledger ledger = {.awaited = THREADS};
  size_t slots = run_all(&ledger, true);
  for (size_t i = 0; i < TASKS; i++) {
    assert_int_equal(ledger.order[i], i);
    assert_int_equal(ledger.known[i], i < slots ? 0 : i - slots + 1);
  }
}

TEST(test_free_threads_pass_a_slow_task_and_plan_from_the_latest_results) {
  struct ledger ledger = {.awaited = TASKS - 1};
  run_all(&ledger, false);
  for (size_t i = 0; i < TASKS; i++) {
    assert_true(i - ledger.known[i] < THREADS);
    assert_true(ledger.order[i] || i >= TASKS - THREADS);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_a_slow_task_does_not_change_a_repeatable_order),
      cmocka_unit_test(test_free_threads_pass_a_slow_task_and_plan_from_the_latest_results),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
