/* The reference evaluator, the lane interpreter, compiled code and Z3 give every operation the same
 * meaning, at every width. Operands are often zero, all ones, or larger than the width. Where LLVM
 * fails the JIT falls back on the interpreter, so tests of compiled code also count what was
 * compiled. */
#include "tests/jigsaw/path_builder.h"

#include "jigsaw/core/bits.h"
#include "jigsaw/core/smt_encoding.h"
#include "jigsaw/jit/kernel.h"

#include <sys/mman.h>

enum { WORDS = 3, BYTES = 8 * WORDS, Z3_CANDIDATES = 6 };

static uint8_t candidates[LANES][BYTES];

/* Three words of input, each made of single bytes as a kernel wants them. */
static void begin(label_t words[WORDS]) {
  path_begin(NULL, BYTES);
  for (unsigned w = 0; w < WORDS; w++) {
    words[w] = input(8 * w, 8);
    for (unsigned i = 1; i < 8; i++)
      words[w] = binary(OP_CONCAT, input(8 * w + i, 8), words[w]);
  }
}

static void choose_candidates(struct rng *rng, unsigned width) {
  for (unsigned lane = 0; lane < LANES; lane++)
    for (unsigned w = 0; w < WORDS; w++) {
      uint64_t value = random_value(rng, rng_one_in(rng, 4) ? 32U << rng_below(rng, 2) : width);
      memcpy(&candidates[lane][8 * w], &value, sizeof value);
    }
}

/* One operation straight on the input. */
static label_t operation(struct rng *rng, enum op op, unsigned width, const label_t words[WORDS]) {
  label_t model = random_node(rng, op, width, words[WORDS - 1]);
  struct node node = current_path()->exprs.nodes[model];
  for (unsigned i = 0; i < op_table[op].operands && i < WORDS; i++)
    node.arg[i] = extract(words[i], 0, width_of(node.arg[i]));
  return add_node(node);
}

/* Mixes all bits of a node into a digest of 32, since a kernel has only so many. */
static label_t digest(label_t so_far, label_t label) {
  label_t wide = unary(OP_ZEXT, label, 64);
  for (unsigned low = 0; low < width_of(label); low += 32)
    so_far = binary(OP_ADD, with(OP_MUL, so_far, 0x9e3779b1), extract(wide, low, 32));
  return so_far;
}

/* Begins a path with a digest of all operations at this width, and chooses candidates for it. */
static label_t every_operation(struct rng *rng, unsigned width) {
  choose_candidates(rng, width);
  label_t words[WORDS];
  begin(words);
  label_t all = constant(0, 32);
  for (enum op op = OP_ADD; op < OP_COUNT; op++)
    all = digest(all, operation(rng, op, width, words));
  return all;
}

/* `tables` has the same content as the path's. */
static void check_lanes_with(struct jit *jit, label_t root, const uint8_t *tables,
                             const char *what) {
  struct kernels kernels = {.jit = jit};
  const struct exprs *exprs = &current_path()->exprs;
  uint64_t work = 0;
  kernels_reset(&kernels, tables);
  kernels_reserve_columns(&kernels, BYTES);
  for (unsigned lane = 0; lane < LANES; lane++)
    for (unsigned i = 0; i < BYTES; i++)
      kernels_column(&kernels, i)[lane] = candidates[lane][i];
  uint32_t kernel = kernels_add(&kernels, exprs->nodes, root, &work), lowest = UINT32_MAX;
  if (jit_set(jit) <= instruction_set_detect()) {
    uint32_t returned = kernels_run(&kernels, kernel, LANES, 0, &work);
    for (unsigned lane = 0; lane < LANES; lane++) {
      if (kernels.scores[lane] != evaluate_all(candidates[lane], BYTES)[root])
        fail_msg("%s differs in %s, lane %u", what, instruction_set_name(jit_set(jit)), lane);
      lowest = MIN(lowest, kernels.scores[lane]);
    }
    assert_int_equal(returned, lowest);
  }
  kernels_free(&kernels);
}

static void check_lanes(struct jit *jit, label_t root, const char *what) {
  check_lanes_with(jit, root, current_path()->exprs.tables, what);
}

static void check_z3(Z3_context z, label_t root, const char *what) {
  const struct exprs *exprs = &current_path()->exprs;
  Z3_ast *terms = xcalloc(exprs->count, sizeof *terms), from[BYTES], to[BYTES];
  for (label_t label = 1; label <= root; label++)
    terms[label] = smt_term(z, exprs->nodes, exprs->tables, label, terms);
  for (unsigned lane = 0; lane < Z3_CANDIDATES; lane++) {
    for (unsigned i = 0; i < BYTES; i++) {
      from[i] = smt_byte(z, i);
      to[i] = Z3_mk_unsigned_int(z, candidates[lane][i], Z3_mk_bv_sort(z, 8));
    }
    uint64_t value = 0;
    Z3_ast result = Z3_simplify(z, Z3_substitute(z, terms[root], BYTES, from, to));
    if (!Z3_get_numeral_uint64(z, result, &value) ||
        value != evaluate_all(candidates[lane], BYTES)[root])
      fail_msg("%s of width %u differs in Z3: %s", what, width_of(root),
               Z3_ast_to_string(z, result));
  }
  free(terms);
}

static void test_interpreter_and_z3_at_every_width(void **state) {
  (void)state;
  struct rng rng = {1};
  Z3_context z = smt_context();
  for (unsigned width = 1; width <= 64; width++) {
    label_t all = every_operation(&rng, width);
    for (enum instruction_set set = SET_SSE2; set <= instruction_set_detect(); set++) {
      struct jit *jit = jit_create(set, JIT_NEVER);
      check_lanes(jit, all, "the interpreter");
      jit_destroy(jit);
    }
    for (enum op op = OP_ADD; op < OP_COUNT; op++) {
      label_t words[WORDS];
      begin(words);
      check_z3(z, operation(&rng, op, width, words), op_table[op].name);
    }
  }
  Z3_del_context(z);
}

/* Code for an instruction set that this processor lacks is compiled, but not run. */
static void test_compiled_code_at_every_width(void **state) {
  (void)state;
  static const unsigned usual[] = {1, 8, 16, 31, 32, 33, 63, 64};
  struct rng rng = {2};
  for (enum instruction_set set = SET_SCALAR; set < SET_COUNT; set++) {
    struct jit *jit = jit_create(set, JIT_ALWAYS);
    unsigned count = set == instruction_set_detect() ? 64 : COUNT_OF(usual);
    for (unsigned i = 0; i < count; i++) {
      unsigned width = count == 64 ? i + 1 : usual[i];
      label_t all = every_operation(&rng, width);
      check_lanes(jit, all, "compiled code");
    }
    assert_int_equal(jit_compiled_count(jit), count);
    jit_destroy(jit);
  }
}

static void test_random_expressions(void **state) {
  (void)state;
  enum { ROUNDS = 60 };
  struct rng rng = {3};
  Z3_context z = smt_context();
  struct jit *interpreter = jit_create(instruction_set_detect(), JIT_NEVER);
  struct jit *compiler = jit_create(instruction_set_detect(), JIT_ALWAYS);
  for (unsigned round = 0; round < ROUNDS; round++) {
    choose_candidates(&rng, 64);
    label_t words[WORDS];
    begin(words);
    VEC(label_t) made = {0};
    for (unsigned i = 0; i < 20; i++)
      VEC_PUSH(&made, random_node(&rng, random_op(&rng), 1 + rng_below(&rng, 64), words[0]));
    label_t all = constant(0, 32);
    VEC_EACH (label, &made)
      all = digest(all, *label);
    VEC_FREE(&made);
    check_lanes(interpreter, all, "the interpreter");
    check_lanes(compiler, all, "compiled code");
    check_z3(z, all, "a random expression");
  }
  assert_int_equal(jit_compiled_count(compiler), ROUNDS);
  jit_destroy(interpreter);
  jit_destroy(compiler);
  Z3_del_context(z);
}

/* Vector code divides through doubles, which is hardest next to a whole quotient. */
static void test_division_is_exact_next_to_multiples(void **state) {
  (void)state;
  struct rng rng = {4};
  struct jit *jit = jit_create(instruction_set_detect(), JIT_ALWAYS);
  label_t words[WORDS];
  begin(words);
  label_t quotient = binary(OP_UDIV, extract(words[0], 0, 32), extract(words[1], 0, 32));
  for (unsigned round = 0; round < 32; round++) {
    for (unsigned lane = 0; lane < LANES; lane++) {
      uint32_t divisor = ((uint32_t)rng_next(&rng) | 1U << 31) >> round;
      uint32_t dividend = (uint32_t)rng_next(&rng) / divisor * divisor - lane % 2;
      memcpy(&candidates[lane][0], &dividend, sizeof dividend);
      memcpy(&candidates[lane][8], &divisor, sizeof divisor);
    }
    check_lanes(jit, quotient, "a quotient");
  }
  assert_int_equal(jit_compiled_count(jit), 1);
  jit_destroy(jit);
}

static void check_table_at(struct jit *jit, const uint8_t *table, unsigned count, unsigned size) {
  label_t words[WORDS];
  begin(words);
  label_t all = digest(constant(0, 32), lookup(input(0, 8), table, count, 8 * size));
  check_lanes_with(jit, all, table, "an element");
}

/* Vector code loads more than an element. */
static void test_tables_may_touch_unreadable_pages(void **state) {
  (void)state;
  enum { PAGE = 4096 };
  uint8_t *pages = mmap(NULL, 3 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  uint8_t *page = pages + PAGE;
  assert_int_equal(mprotect(page, PAGE, PROT_READ | PROT_WRITE), 0);
  for (unsigned i = 0; i < PAGE; i++)
    page[i] = 1 + i % 251;
  for (unsigned lane = 0; lane < LANES; lane++)
    candidates[lane][0] = lane;
  struct jit *jit = jit_create(instruction_set_detect(), JIT_ALWAYS);
  for (unsigned size = 1; size <= 8; size++)
    for (unsigned count = 0; count <= 9; count++) {
      check_table_at(jit, page, count, size);
      check_table_at(jit, page + PAGE - count * size, count, size);
    }
  assert_int_equal(jit_compiled_count(jit), 8); /* one for each size of element */
  jit_destroy(jit);
  munmap(pages, 3 * PAGE);
}

/* Expressions that differ only in constants and variables share code, and scores saturate. */
static void test_compiled_code_is_shared(void **state) {
  (void)state;
  struct jit *jit = jit_create(instruction_set_detect(), JIT_ALWAYS);
  struct kernels kernels = {.jit = jit};
  uint64_t work = 0;
  path_begin(NULL, 2);
  label_t first = with(OP_MUL, with(OP_ADD, unary(OP_ZEXT, input(0, 8), 32), 3), 3);
  label_t second = with(OP_MUL, with(OP_ADD, unary(OP_ZEXT, input(1, 8), 32), 0), 1 << 24);
  kernels_reserve_columns(&kernels, 2);
  for (unsigned lane = 0; lane < LANES; lane++)
    kernels_column(&kernels, 0)[lane] = kernels_column(&kernels, 1)[lane] = lane;
  const struct node *nodes = current_path()->exprs.nodes;
  kernels_run(&kernels, kernels_add(&kernels, nodes, first, &work), LANES, 0, &work);
  kernels_run(&kernels, kernels_add(&kernels, nodes, second, &work), LANES, 0xffffff, &work);
  assert_int_equal(jit_compiled_count(jit), 1);
  assert_int_equal(kernels.scores[0], 9);
  assert_int_equal(kernels.scores[1], 12 + 0x1ffffff);
  assert_int_equal(kernels.scores[255], UINT32_MAX);
  kernels_free(&kernels);
  jit_destroy(jit);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_interpreter_and_z3_at_every_width),
      cmocka_unit_test(test_compiled_code_at_every_width),
      cmocka_unit_test(test_random_expressions),
      cmocka_unit_test(test_division_is_exact_next_to_multiples),
      cmocka_unit_test(test_tables_may_touch_unreadable_pages),
      cmocka_unit_test(test_compiled_code_is_shared),
  };
  return cmocka_run_group_tests(tests, NULL, path_end);
}
