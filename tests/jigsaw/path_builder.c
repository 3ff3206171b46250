/* Answers are checked by evaluating every node afresh, without any of the solver's code. */
#include "tests/jigsaw/path_builder.h"

#include "jigsaw/core/bits.h"
#include "support/bytes.h"

#include <math.h>

static VEC(struct node) nodes;
static VEC(label_t) constraints;
static VEC(uint64_t) values;
static struct bytes bytes, tables;
static struct path path;
static struct patch *last_patches;

int path_end(void **state) {
  (void)state;
  VEC_FREE(&nodes);
  VEC_FREE(&constraints);
  VEC_FREE(&values);
  bytes_free(&bytes);
  bytes_free(&tables);
  free(last_patches);
  last_patches = NULL;
  return 0;
}

void path_begin(const void *input, size_t size) {
  path_end(NULL);
  bytes_resize(&bytes, size);
  if (input) memcpy(bytes.data, input, size);
  path = (struct path){.input_size = size, .length = size, .min_length = size, .max_length = size};
  VEC_PUSH(&nodes, (struct node){0});
}

struct path *current_path(void) {
  path.exprs = (struct exprs){nodes.items, nodes.count, tables.data, tables.size};
  path.input = bytes.data;
  path.constraints = constraints.items;
  path.constraint_count = constraints.count;
  return &path;
}

static uint64_t evaluate(label_t label, const uint64_t *known, const uint8_t *from, size_t length) {
  if (nodes.items[label].op == OP_LENGTH) return length;
  return node_evaluate(&path.exprs, label, known, from, bytes.size);
}

label_t add_node(struct node node) {
  label_t label = nodes.count;
  VEC_PUSH(&nodes, node);
  assert_true(node_is_valid(&current_path()->exprs, label, bytes.size));
  VEC_RESERVE(&values, nodes.count);
  for (unsigned i = 0; i < op_table[node.op].operands && i < 3; i++)
    values.items[node.arg[i]] = value_of(node.arg[i]);
  nodes.items[label].value = evaluate(label, values.items, bytes.data, path.length);
  return label;
}

unsigned width_of(label_t label) { return nodes.items[label].width; }

uint64_t value_of(label_t label) { return nodes.items[label].value; }

label_t constant(uint64_t value, unsigned width) {
  return add_node(
      (struct node){.value = value & width_mask(width), .op = OP_CONST, .width = width});
}

label_t input(uint32_t offset, unsigned width) {
  return add_node((struct node){.arg = {offset}, .op = OP_INPUT, .width = width});
}

label_t unary(enum op op, label_t a, unsigned width) {
  return add_node((struct node){.arg = {a}, .op = op, .width = width});
}

label_t binary(enum op op, label_t a, label_t b) {
  unsigned width = op_table[op].properties & COMPARES ? 1 : width_of(a);
  if (op == OP_CONCAT) width += width_of(b);
  return add_node((struct node){.arg = {a, b}, .op = op, .width = width});
}

label_t with(enum op op, label_t a, uint64_t b) { return binary(op, a, constant(b, width_of(a))); }

label_t extract(label_t a, unsigned low, unsigned width) {
  return add_node((struct node){.arg = {a}, .op = OP_EXTRACT, .width = width, .low = low});
}

label_t select_node(label_t condition, label_t then, label_t otherwise) {
  return add_node(
      (struct node){.arg = {condition, then, otherwise}, .op = OP_SELECT, .width = width_of(then)});
}

label_t lookup(label_t index, const void *table, uint32_t count, unsigned width) {
  uint32_t offset = tables.size;
  bytes_append(&tables, table, count * (width / 8));
  return add_node((struct node){.arg = {index, offset, count}, .op = OP_LOOKUP, .width = width});
}

void constrain(label_t label) { VEC_PUSH(&constraints, label); }

struct query query_for(label_t label, uint64_t value) {
  return (struct query){.label = label, .prefix = constraints.count, .value = value};
}

uint64_t random_value(struct rng *rng, unsigned width) {
  static const double numbers[] = {0.0,    1,      0.5,    2.5,      1e-40, 1e-310, 255.9, 0x1p31,
                                   0x1p32, 0x1p63, 0x1p64, INFINITY, NAN,   1e38,   1e300, 128};
  uint64_t value = rng_next(rng), kind = rng_below(rng, 8);
  if (kind == 0) value = rng_below(rng, 3) - 1;
  if (kind == 1) value = rng_below(rng, 2 * width + 2);
  if (kind == 2) value = sign_bit(1 + rng_below(rng, width)) + rng_below(rng, 3) - 1;
  if (kind == 3) value = sign_bit(width) + rng_below(rng, 3) - 1;
  if (kind == 4) value >>= rng_below(rng, 64);
  if (kind == 5 && (width == 32 || width == 64))
    value = float_bits(numbers[value % COUNT_OF(numbers)], width) ^ (value >> 63) << (width - 1);
  return value & width_mask(width);
}

static label_t random_operand(struct rng *rng, unsigned width, label_t first) {
  if (rng_one_in(rng, 4)) return constant(random_value(rng, width), width);
  label_t label = nodes.count - 1 - rng_below(rng, 1 + rng_below(rng, nodes.count - first));
  unsigned from = width_of(label);
  if (from > width)
    return extract(label, rng_one_in(rng, 2) * rng_below(rng, from - width + 1), width);
  return from < width ? unary(rng_one_in(rng, 2) ? OP_ZEXT : OP_SEXT, label, width) : label;
}

static label_t random_lookup(struct rng *rng, label_t index, unsigned width) {
  uint64_t table[40];
  for (size_t i = 0; i < COUNT_OF(table); i++)
    table[i] = random_value(rng, 64);
  return lookup(index, table, rng_below(rng, COUNT_OF(table)), (width + 7) / 8 * 8);
}

label_t random_node(struct rng *rng, enum op op, unsigned width, label_t first) {
  unsigned some_float = 32 << rng_below(rng, 2), any = 1 + rng_below(rng, 64);
  bool to_integer = op == OP_FPTOSI || op == OP_FPTOUI;
  if (op_table[op].properties & FLOATS && !to_integer) width = width <= 32 ? 32 : 64;
  if (op == OP_CONCAT) width = MAX(width, 2);
  struct node node = {.op = op, .width = op_table[op].properties & COMPARES ? 1 : width};
  unsigned widths[3] = {width, width, width};
  if (op == OP_ZEXT || op == OP_SEXT) widths[0] = 1 + rng_below(rng, width);
  if (op == OP_EXTRACT)
    widths[0] = MAX(width, any), node.low = rng_below(rng, widths[0] - width + 1);
  if (op == OP_CONCAT) widths[0] = 1 + rng_below(rng, width - 1), widths[1] = width - widths[0];
  if (op == OP_SELECT) widths[0] = 1;
  if (op == OP_LOOKUP || op == OP_SITOFP || op == OP_UITOFP) widths[0] = any;
  if (op == OP_FCAST || to_integer) widths[0] = some_float;
  for (unsigned i = 0; i < op_table[op].operands && i < 3; i++)
    node.arg[i] = random_operand(rng, widths[i], first);
  return op == OP_LOOKUP ? random_lookup(rng, node.arg[0], width) : add_node(node);
}

enum op random_op(struct rng *rng) { return OP_ADD + rng_below(rng, OP_COUNT - OP_ADD); }

const uint64_t *evaluate_all(const uint8_t *from, size_t length) {
  current_path();
  for (label_t label = 1; label < nodes.count; label++)
    values.items[label] = evaluate(label, values.items, from, length);
  return values.items;
}

bool satisfies(const uint64_t *results, const struct query *query, uint32_t prefix) {
  for (uint32_t i = 0; i < prefix; i++)
    if (results[constraints.items[i]] != value_of(constraints.items[i])) return false;
  return (results[query->label] == query->value) != query->differs;
}

void check_answer(const struct query *query, const struct answer *answer) {
  if (answer->status != ANSWER_SOLVED && answer->status != ANSWER_LAST_BRANCH) {
    assert_int_equal(answer->patch_count, 0);
    return;
  }
  struct bytes changed = bytes_copy(bytes.data, bytes.size);
  for (uint32_t i = 0; i < answer->patch_count; i++) {
    struct patch patch = answer->patches[i];
    assert_true(patch.offset < bytes.size && patch.byte != changed.data[patch.offset]);
    assert_false(path.pinned && path.pinned[patch.offset]);
    changed.data[patch.offset] = patch.byte;
  }
  assert_in_range(answer->length, path.min_length, path.max_length);
  const uint64_t *results = evaluate_all(changed.data, answer->length);
  bytes_free(&changed);
  assert_true(satisfies(results, query, 0));
  assert_int_equal(satisfies(results, query, query->prefix), answer->status == ANSWER_SOLVED);
}

struct answer ask(struct query query, uint64_t seed) {
  struct jigsaw *solver = jigsaw_create(NULL);
  struct answer answer;
  jigsaw_solve(solver, current_path(), &query, 1, seed, UINT64_MAX, &answer);
  jigsaw_destroy(solver);
  free(last_patches);
  last_patches = answer.patches;
  check_answer(&query, &answer);
  return answer;
}

void adopt(const struct answer *answer) {
  for (uint32_t i = 0; i < answer->patch_count; i++)
    bytes.data[answer->patches[i].offset] = answer->patches[i].byte;
  const uint64_t *results = evaluate_all(bytes.data, path.length);
  for (label_t label = 1; label < nodes.count; label++)
    nodes.items[label].value = results[label];
  constraints.count = 0;
}
