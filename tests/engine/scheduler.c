/* How the scheduler shares work between arms, on made-up rewards. */
#include "engine/search/scheduler.h"
#include "tests/engine/small_corpus.h"
#include "tests/engine/unit.h"

enum { TURNS = 4000 };

/* What a turn of each arm earns, and how many times the usual work it takes beyond that. */
struct world {
  bool without_solver, without_mutation;
  double reward[SMALL_TARGETS][2], extra_work[SMALL_TARGETS][2];
  enum proximity proximity[SMALL_TARGETS];
};

/* The work that each arm got, in usual tasks. */
struct shares {
  long of[SMALL_TARGETS][2];
};

static struct shares play(struct world world) {
  struct small_corpus small;
  small_corpus_init(&small);
  struct queue *queues = small.corpus.queues.items;
  for (size_t i = 0; i < SMALL_TARGETS; i++) {
    queues[i].promising = 0;
    queues[i].proximity = world.proximity[i];
  }
  struct changes changes = {0};
  struct hard_branches none = {0};
  struct search_options options = {
      .solver = !world.without_solver, .mutation = !world.without_mutation, .changes = &changes};
  struct scheduler scheduler = scheduler_create(&options, &small.corpus, &none, NULL);
  struct shares shares = {0};
  struct turn turn;
  for (int i = 0; i < TURNS && scheduler_next(&scheduler, &turn); i++) {
    size_t queue = turn.queue - queues;
    double tasks = 1 + world.extra_work[queue][turn.kind];
    shares.of[queue][turn.kind] += (long)tasks;
    scheduler_settle(&scheduler, &turn, tasks * TASK_WORK, world.reward[queue][turn.kind]);
  }
  scheduler_free(&scheduler);
  small_corpus_free(&small);
  return shares;
}

#define assert_near(value, wanted) assert_in_range(value, (wanted) * 8 / 10, (wanted) * 12 / 10)

TEST(equal_arms_share_alike) {
  struct shares shares = play((struct world){0});
  for (size_t i = 0; i < SMALL_TARGETS; i++) {
    assert_near(shares.of[i][TASK_SOLVE], TURNS / 4);
    assert_near(shares.of[i][TASK_MUTATE], TURNS / 4);
  }
}

TEST(work_follows_the_root_of_the_reward_and_nothing_starves) {
  struct shares shares = play((struct world){.reward = {{4, 1}}});
  assert_near(shares.of[0][TASK_SOLVE], 2 * shares.of[0][TASK_MUTATE]);
  assert_in_range(shares.of[1][TASK_SOLVE], 10, shares.of[0][TASK_MUTATE] / 4);
}

TEST(slow_tasks_get_fewer_turns_and_no_more_work) {
  struct shares shares = play((struct world){.extra_work = {{9}}});
  assert_near(shares.of[0][TASK_SOLVE], shares.of[1][TASK_SOLVE]);
}

TEST(what_is_near_a_change_gets_more) {
  struct shares shares = play((struct world){.proximity = {PROXIMITY_NONE, PROXIMITY_FUNCTION}});
  assert_true(shares.of[1][TASK_SOLVE] > 2 * shares.of[0][TASK_SOLVE]);
}

TEST(a_part_that_is_off_gets_no_turn) {
  struct shares shares = play((struct world){.without_solver = true});
  assert_int_equal(shares.of[0][TASK_MUTATE] + shares.of[1][TASK_MUTATE], TURNS);
  shares = play((struct world){.without_mutation = true});
  assert_int_equal(shares.of[0][TASK_SOLVE] + shares.of[1][TASK_SOLVE], TURNS);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(equal_arms_share_alike),
      cmocka_unit_test(work_follows_the_root_of_the_reward_and_nothing_starves),
      cmocka_unit_test(slow_tasks_get_fewer_turns_and_no_more_work),
      cmocka_unit_test(what_is_near_a_change_gets_more),
      cmocka_unit_test(a_part_that_is_off_gets_no_turn)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
