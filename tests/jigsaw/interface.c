/* What jigsaw.h promises besides solving: statuses, limits, and answers that repeat. */
#include "tests/jigsaw/path_builder.h"

#include "jigsaw/jit/jit.h"

#include <string.h>

enum { QUERIES = 120, CALLERS = 3 };

static void test_changes_few_bytes(void **state) {
  (void)state;
  path_begin("abcdefgh", 8);
  label_t sum = binary(OP_ADD, input(0, 32), input(4, 32));
  struct answer answer = ask(query_for(sum, value_of(sum) + 0x100), 1);
  assert_int_equal(answer.status, ANSWER_SOLVED);
  assert_int_equal(answer.stage, STAGE_INVERT);
  assert_int_equal(answer.patch_count, 1);
}

static void test_prefix_and_last_branch(void **state) {
  (void)state;
  path_begin(NULL, 4);
  label_t x = input(0, 32);
  constrain(with(OP_ULT, x, 100000));
  struct query query = query_for(with(OP_ULE, x, 200000), 0);
  assert_int_equal(ask(query, 1).status, ANSWER_UNSATISFIABLE);
  query.optimist = true;
  assert_int_equal(ask(query, 1).status, ANSWER_LAST_BRANCH);
  query.prefix = 0;
  assert_int_equal(ask(query, 1).status, ANSWER_SOLVED);
}

static void test_a_last_branch_takes_any_of_a_tables_equal_values(void **state) {
  (void)state;
  static const uint8_t digits[256] = {['1'] = 1, ['F'] = 15, ['f'] = 15};
  path_begin("11", 2);
  label_t high = lookup(input(0, 8), digits, 256, 8), low = lookup(input(1, 8), digits, 256, 8);
  constrain(with(OP_ULE, input(1, 8), '9'));
  struct query query = query_for(binary(OP_ADD, with(OP_SHL, high, 4), low), 0x1f);
  query.optimist = true;
  unsigned small = 0, seeds = 32;
  for (unsigned seed = 0; seed < seeds; seed++) {
    struct answer answer = ask(query, seed);
    assert_int_equal(answer.status, ANSWER_LAST_BRANCH);
    small += answer.patches[answer.patch_count - 1].byte == 'f';
  }
  assert_in_range(small, 1, seeds - 1);
}

static void test_pinned_bytes(void **state) {
  (void)state;
  path_begin(NULL, 2);
  label_t sum = binary(OP_ADD, input(0, 8), input(1, 8));
  current_path()->pinned = (const uint8_t[]){1, 0};
  assert_int_equal(ask(query_for(sum, 9), 1).patches[0].offset, 1);
  current_path()->pinned = (const uint8_t[]){1, 1};
  assert_int_equal(ask(query_for(sum, 9), 1).status, ANSWER_UNSATISFIABLE);
}

static void test_length(void **state) {
  (void)state;
  path_begin(NULL, 8);
  current_path()->min_length = 2;
  current_path()->max_length = 5000;
  label_t length = add_node((struct node){.op = OP_LENGTH, .width = 64});
  assert_int_equal(ask(query_for(with(OP_ULT, length, 700), 0), 1).length, 700);
  assert_int_equal(ask(query_for(with(OP_ULT, length, 5001), 0), 1).status, ANSWER_UNSATISFIABLE);
  assert_int_equal(ask(query_for(length, 1), 1).status, ANSWER_UNSATISFIABLE);
  assert_int_equal(ask(query_for(input(0, 8), 1), 1).length, 8);
}

static void test_wrong_recorded_value(void **state) {
  (void)state;
  path_begin(NULL, 1);
  label_t next = with(OP_ADD, input(0, 8), 1), target = with(OP_EQ, next, 7);
  ((struct node *)current_path()->exprs.nodes)[next].value = 7;
  assert_int_equal(ask(query_for(target, 1), 1).patches[0].byte, 6);
}

/* Ranges, bits and search all miss that two ways of writing a sum are equal. */
static void test_z3_refutes(void **state) {
  (void)state;
  path_begin(NULL, 8);
  label_t x = input(0, 32), y = input(4, 32);
  label_t sum = binary(OP_ADD, binary(OP_OR, x, y), binary(OP_AND, x, y));
  struct query query = query_for(binary(OP_EQ, sum, binary(OP_ADD, x, y)), 0);
  assert_int_equal(ask(query, 1).status, ANSWER_UNKNOWN);
  query.use_z3 = true;
  struct answer answer = ask(query, 1);
  assert_int_equal(answer.status, ANSWER_UNSATISFIABLE);
  assert_int_equal(answer.stage, STAGE_Z3);
}

static void test_z3_keeps_to_its_budget(void **state) {
  (void)state;
  path_begin(NULL, 8);
  label_t a = unary(OP_ZEXT, input(0, 32), 64), b = unary(OP_ZEXT, input(4, 32), 64);
  struct query query = query_for(binary(OP_MUL, a, b), UINT64_C(3037000493) * 2860486313);
  query.use_z3 = true;
  struct answer answer = ask(query, 1);
  assert_int_equal(answer.status, ANSWER_UNKNOWN);
  assert_int_equal(answer.stage, STAGE_Z3);
  assert_in_range(answer.work, 10000000, 100000000);
}

/* A checksum of a million nodes, whose stored copy must follow a change to the first byte. */
static void test_deep_expression(void **state) {
  (void)state;
  path_begin(NULL, 12);
  label_t stored = input(8, 32), words[] = {input(0, 32), input(4, 32)};
  label_t hash = words[0], factor = constant(31, 32);
  for (int i = 0; i < 500000; i++)
    hash = binary(OP_ADD, binary(OP_MUL, hash, factor), words[1]);
  constrain(binary(OP_EQ, hash, stored));
  struct query query = query_for(words[0], 12345);
  query.use_z3 = true;
  assert_int_equal(ask(query, 1).status, ANSWER_SOLVED);
}

struct asking {
  struct jigsaw *solver;
  const struct path *path;
  const struct query *queries;
  uint64_t work_limit;
  struct answer answers[QUERIES];
  struct job job;
};

static void ask_all(void *context) {
  struct asking *asking = context;
  jigsaw_solve(asking->solver, asking->path, asking->queries, QUERIES, 7, asking->work_limit,
               asking->answers);
}

static void random_queries(struct query queries[QUERIES]) {
  struct rng rng = {5};
  uint8_t bytes[4 * QUERIES];
  for (size_t i = 0; i < sizeof bytes; i++)
    bytes[i] = rng_next(&rng);
  path_begin(bytes, sizeof bytes);
  for (unsigned i = 0; i < QUERIES; i++) {
    label_t first = input(rng_below(&rng, sizeof bytes - 8), 32), label = input(4 * i, 16);
    for (int steps = 0; steps < 3; steps++)
      label = random_node(&rng, OP_ADD + rng_below(&rng, OP_CTPOP - OP_ADD), 32, first);
    label = with(i % 2 ? OP_EQ : OP_ULT, label, random_value(&rng, 32));
    queries[i] = query_for(label, !value_of(label));
    queries[i].use_z3 = i % 16 == 1;
    queries[i].optimist = i % 3 == 0;
    constrain(label);
  }
}

static void expect_same_and_free(const struct answer *expected, struct answer *actual) {
  assert_int_equal(actual->status, expected->status);
  assert_int_equal(actual->stage, expected->stage);
  assert_int_equal(actual->work, expected->work);
  assert_int_equal(actual->length, expected->length);
  assert_int_equal(actual->patch_count, expected->patch_count);
  for (uint32_t i = 0; i < actual->patch_count; i++) {
    assert_int_equal(actual->patches[i].offset, expected->patches[i].offset);
    assert_int_equal(actual->patches[i].byte, expected->patches[i].byte);
  }
  free(actual->patches);
}

/* Several callers at once, each in a job of the pool that the solver spreads its queries over. */
static struct jigsaw_stats expect_same_with(const struct asking *expected, unsigned threads,
                                            enum instruction_set set, enum jit_policy policy) {
  struct pool *pool = pool_create(threads);
  struct jigsaw *solver = jigsaw_create_with(pool, jit_create(set, policy));
  struct asking *callers = xcalloc(CALLERS, sizeof *callers);
  for (struct asking *caller = callers; caller < callers + CALLERS; caller++) {
    *caller = *expected;
    caller->solver = solver;
    caller->job = (struct job){.run = ask_all, .context = caller};
    pool_submit(pool, &caller->job);
  }
  for (struct asking *caller = callers; caller < callers + CALLERS; caller++) {
    pool_wait(pool, &caller->job);
    for (size_t i = 0; i < QUERIES; i++)
      expect_same_and_free(&expected->answers[i], &caller->answers[i]);
  }
  struct jigsaw_stats stats = jigsaw_stats(solver);
  free(callers);
  jigsaw_destroy(solver);
  pool_destroy(pool);
  return stats;
}

static void ask_alone(struct asking *asking) {
  asking->solver = jigsaw_create_with(NULL, jit_create(SET_SSE2, JIT_NEVER));
  ask_all(asking);
  assert_int_equal(jigsaw_stats(asking->solver).compiled_candidates, 0);
  jigsaw_destroy(asking->solver);
}

static void test_threads_and_compiler_change_nothing(void **state) {
  (void)state;
  struct query queries[QUERIES];
  random_queries(queries);
  struct asking expected = {.path = current_path(), .queries = queries, .work_limit = UINT64_MAX};
  ask_alone(&expected);
  unsigned by_stage[STAGE_COUNT] = {0};
  for (size_t i = 0; i < QUERIES; i++) {
    check_answer(&queries[i], &expected.answers[i]);
    by_stage[expected.answers[i].stage]++;
  }
  assert_true(by_stage[STAGE_INVERT] && by_stage[STAGE_SEARCH]);
  expect_same_with(&expected, 1, instruction_set_detect(), JIT_WHEN_HOT);
  assert_true(
      expect_same_with(&expected, 5, instruction_set_detect(), JIT_ALWAYS).compiled_candidates);
  for (size_t i = 0; i < QUERIES; i++)
    free(expected.answers[i].patches);
}

static void test_work_limit(void **state) {
  (void)state;
  struct query queries[QUERIES];
  random_queries(queries);
  struct asking expected = {.path = current_path(), .queries = queries, .work_limit = 300000};
  ask_alone(&expected);
  assert_true(expected.answers[1].work);
  assert_int_equal(expected.answers[QUERIES - 1].work, 0);
  assert_int_equal(expected.answers[QUERIES - 1].status, ANSWER_UNKNOWN);
  expect_same_with(&expected, 4, instruction_set_detect(), JIT_WHEN_HOT);
  for (size_t i = 0; i < QUERIES; i++)
    free(expected.answers[i].patches);
}

static void test_only_hot_expressions_are_compiled(void **state) {
  (void)state;
  path_begin(NULL, 8);
  label_t x = input(0, 32), y = input(4, 32);
  label_t never = binary(OP_ULT, binary(OP_OR, x, y), binary(OP_XOR, x, y));
  struct jigsaw *solver = jigsaw_create(NULL);
  struct query query = query_for(never, 1);
  struct answer answer;
  jigsaw_solve(solver, current_path(), &query, 1, 1, UINT64_MAX, &answer);
  assert_int_equal(jigsaw_stats(solver).shapes_compiled, 0);
  assert_true(jigsaw_stats(solver).interpreted_candidates);
  query.effort = 5;
  jigsaw_solve(solver, current_path(), &query, 1, 1, UINT64_MAX, &answer);
  assert_true(jigsaw_stats(solver).compiled_candidates >
              jigsaw_stats(solver).interpreted_candidates);
  jigsaw_destroy(solver);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_changes_few_bytes),
      cmocka_unit_test(test_prefix_and_last_branch),
      cmocka_unit_test(test_a_last_branch_takes_any_of_a_tables_equal_values),
      cmocka_unit_test(test_pinned_bytes),
      cmocka_unit_test(test_length),
      cmocka_unit_test(test_wrong_recorded_value),
      cmocka_unit_test(test_z3_refutes),
      cmocka_unit_test(test_z3_keeps_to_its_budget),
      cmocka_unit_test(test_deep_expression),
      cmocka_unit_test(test_threads_and_compiler_change_nothing),
      cmocka_unit_test(test_work_limit),
      cmocka_unit_test(test_only_hot_expressions_are_compiled),
  };
  return cmocka_run_group_tests(tests, NULL, path_end);
}
