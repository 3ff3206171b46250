/* Surveys a path in four passes over the nodes that its queries and constraints touch: backward to
 * find and link them, forward to evaluate them, down from each constraint to see what it holds, and
 * forward again to see what that fixes. */
#include "jigsaw/survey.h"

#include "jigsaw/bits.h"

enum { WORK_PER_NODE = 50, WORK_PER_CALL = 300, MAX_WEIGHT = 1 << 24 };

static struct survey_byte describe_byte(const struct path *path, uint32_t offset) {
  bool pinned = false;
  uint8_t value = 0;
  if (offset < path->input_size) {
    pinned = path->pinned && path->pinned[offset];
    value = path->input[offset];
  } else {
    unsigned shift = 8 * (offset - path->input_size);
    pinned = path->min_length >> shift == path->max_length >> shift;
    value = path->length >> shift;
  }
  return (struct survey_byte){.offset = offset, .held_from = pinned ? 0 : NEVER, .value = value};
}

static struct survey_byte *byte_at(struct survey *survey, uint32_t offset) {
  uint32_t *number = &survey->byte_numbers.items[offset];
  if (*number >= survey->bytes.count || survey->bytes.items[*number].offset != offset) {
    *number = survey->bytes.count;
    VEC_PUSH(&survey->bytes, describe_byte(survey->path, offset));
  }
  return &survey->bytes.items[*number];
}

static struct survey_byte *byte_of(struct survey *survey, const struct node *node, unsigned i) {
  return &survey->bytes.items[survey_byte_number(survey, node, i)];
}

static struct survey_node *touch(struct survey *survey, label_t label) {
  struct survey_node *entry = &survey->nodes.items[label];
  if (!label_set_has(&survey->pending, label)) {
    label_set_add(&survey->pending, label);
    entry->first_use = 0;
    entry->held_from = NEVER;
  }
  return entry;
}

static void link_uses(struct survey *survey, label_t highest) {
  const struct node *nodes = survey->path->exprs.nodes;
  VEC_RESERVE(&survey->touched, (size_t)highest + 1);
  for (label_t label = highest; (label = label_set_pop_highest(&survey->pending, label));) {
    const struct node *node = &nodes[label];
    survey->touched.items[survey->touched.count++] = label;
    for (unsigned i = 0; i < op_table[node->op].operands; i++) {
      struct survey_node *operand = touch(survey, node->arg[i]);
      survey->nodes.items[label].next_use[i] = operand->first_use;
      operand->first_use = 4 * label + i;
    }
    for (unsigned i = 0; node_reads_input(node) && i < node->width / 8U; i++) {
      struct survey_byte *byte = byte_at(survey, survey_offset(survey, node) + i);
      VEC_PUSH(&survey->readers, (struct survey_reader){label, byte->first_reader});
      byte->first_reader = survey->readers.count - 1;
    }
  }
}

static void evaluate(struct survey *survey, label_t label) {
  const struct exprs *exprs = &survey->path->exprs;
  const struct node *node = &exprs->nodes[label];
  struct survey_node *entry = &survey->nodes.items[label];
  unsigned operands = op_table[node->op].operands;
  uint64_t values[3] = {0};
  uint32_t weight = 1;
  for (unsigned i = 0; i < operands; i++) {
    values[i] = survey->nodes.items[node->arg[i]].value;
    weight += survey->nodes.items[node->arg[i]].weight;
  }
  entry->weight = MIN(weight, MAX_WEIGHT);
  if (operands)
    entry->value = node_apply(node, exprs->nodes[node->arg[0]].width, values[0], values[1],
                              values[2], exprs->tables);
  else if (node->op == OP_LENGTH)
    entry->value = survey->path->length;
  else
    entry->value = node_evaluate(exprs, label, NULL, survey->path->input, survey->path->input_size);
}

/* Whether a node can keep its value only if all its operands keep theirs. */
static bool holds_operands(const struct survey *survey, label_t label) {
  const struct node *nodes = survey->path->exprs.nodes, *node = &nodes[label];
  uint64_t value = survey->nodes.items[label].value;
  if (node->op == OP_ZEXT || node->op == OP_SEXT) return true;
  if (op_table[node->op].operands != 2) return false;
  const struct node *last = &nodes[node->arg[1]];
  bool one_is_held = false;
  for (unsigned i = 0; i < 2; i++)
    one_is_held |=
        nodes[node->arg[i]].op == OP_CONST || survey->nodes.items[node->arg[i]].held_from != NEVER;
  // clang-format off
  switch (node->op) {
  case OP_CONCAT: return true;
  case OP_ADD: case OP_SUB: case OP_XOR: return one_is_held;
  case OP_MUL: return last->op == OP_CONST && last->value & 1;
  case OP_AND: return value == width_mask(node->width);
  case OP_OR: return value == 0;
  case OP_EQ: return one_is_held && value;
  case OP_NE: return one_is_held && !value;
  default: return false;
  }
  // clang-format on
}

static void hold(struct survey *survey, label_t constraint, uint32_t prefix) {
  VEC_PUSH(&survey->stack, constraint);
  while (survey->stack.count) {
    label_t label = survey->stack.items[--survey->stack.count];
    const struct node *node = &survey->path->exprs.nodes[label];
    if (survey->nodes.items[label].held_from != NEVER) continue;
    survey->nodes.items[label].held_from = prefix;
    for (unsigned i = 0; node_reads_input(node) && i < node->width / 8U; i++) {
      struct survey_byte *byte = byte_of(survey, node, i);
      byte->held_from = MIN(byte->held_from, prefix);
    }
    if (!holds_operands(survey, label)) continue;
    for (unsigned i = 0; i < op_table[node->op].operands; i++)
      VEC_PUSH(&survey->stack, node->arg[i]);
  }
}

static void fix(struct survey *survey, label_t label) {
  const struct node *node = &survey->path->exprs.nodes[label];
  struct survey_node *entry = &survey->nodes.items[label];
  uint32_t from = 0;
  for (unsigned i = 0; i < op_table[node->op].operands; i++)
    from = MAX(from, survey->nodes.items[node->arg[i]].fixed_from);
  for (unsigned i = 0; node_reads_input(node) && i < node->width / 8U; i++)
    from = MAX(from, byte_of(survey, node, i)->held_from);
  entry->fixed_from = MIN(from, entry->held_from);
}

static void reset(struct survey *survey, const struct path *path) {
  survey->path = path;
  SPARSE_RESERVE(&survey->nodes, path->exprs.count);
  SPARSE_RESERVE(&survey->byte_numbers, path->input_size + sizeof(uint64_t));
  label_set_reserve(&survey->pending, path->exprs.count);
  survey->touched.count = survey->reach.count = survey->bytes.count = survey->readers.count = 0;
  VEC_PUSH(&survey->readers, (struct survey_reader){0});
  VEC_PUSH(&survey->reach, 0);
}

uint64_t survey_take(struct survey *survey, const struct path *path, const struct query *queries,
                     size_t count) {
  reset(survey, path);
  uint32_t prefix = 0;
  label_t highest = 0;
  for (size_t i = 0; i < count; i++) {
    touch(survey, queries[i].label);
    highest = MAX(highest, queries[i].label);
    prefix = MAX(prefix, MIN(queries[i].prefix, path->constraint_count));
  }
  for (uint32_t i = 0; i < prefix; i++) {
    touch(survey, path->constraints[i]);
    VEC_PUSH(&survey->reach, MAX(survey->reach.items[i], path->constraints[i]));
  }
  link_uses(survey, MAX(highest, survey->reach.items[prefix]));
  for (size_t i = survey->touched.count; i--;)
    evaluate(survey, survey->touched.items[i]);
  for (uint32_t i = 0; i < prefix; i++)
    hold(survey, path->constraints[i], i + 1);
  for (size_t i = survey->touched.count; i--;)
    fix(survey, survey->touched.items[i]);
  return WORK_PER_CALL + WORK_PER_NODE * survey->touched.count + prefix;
}

void survey_free(struct survey *survey) {
  VEC_FREE(&survey->nodes);
  VEC_FREE(&survey->touched);
  VEC_FREE(&survey->reach);
  VEC_FREE(&survey->bytes);
  VEC_FREE(&survey->byte_numbers);
  VEC_FREE(&survey->readers);
  VEC_FREE(&survey->stack);
  label_set_free(&survey->pending);
}
