/* Expressions, as the runtime records them and the solver reads them. A label is an index into an
 * array of nodes. Operands precede users, so one forward pass evaluates the array. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Label 0 means "does not depend on the input", and is never an operand. */
typedef uint32_t label_t;

enum op_property { COMMUTES = 1, COMPARES = 2, FLOATS = 4 };

enum op {
#define OP(name, operands, properties) OP_##name,
#include "protocol/ops.def"
#undef OP
  OP_COUNT
};

struct op_info {
  const char *name;
  uint8_t operands; /* how many of a node's args are labels */
  uint8_t properties;
};

extern const struct op_info op_table[OP_COUNT];

struct node {
  uint64_t value; /* in the run that recorded it; bits above the width are zero */
  label_t arg[3]; /* unused ones are zero */
  uint8_t op;
  uint8_t width;
  uint8_t low;   /* EXTRACT's lowest bit; otherwise zero */
  uint8_t marks; /* the runtime's own; no part of the meaning */
};

/* Everything that gives labels a meaning. */
struct exprs {
  const struct node *nodes; /* nodes[0] is unused */
  uint32_t count;
  const uint8_t *tables; /* LOOKUP's elements */
  uint32_t tables_size;
};

static inline bool op_orders(unsigned op) {
  return op_table[op].properties & COMPARES && op != OP_EQ && op != OP_NE;
}

static inline uint64_t width_mask(unsigned width) {
  return width >= 64 ? UINT64_MAX : (UINT64_C(1) << width) - 1;
}

static inline int64_t sign_extend(uint64_t value, unsigned width) {
  return (int64_t)(value << (64 - width)) >> (64 - width);
}

/* The reference semantics: the value of a node that is no leaf, given its operands' values.
 * `operand_width` is the width of the first operand. */
uint64_t node_apply(const struct node *node, unsigned operand_width, uint64_t a, uint64_t b,
                    uint64_t c, const uint8_t *tables);

/* The value of any node for this input, given `values` for the labels before it. Bytes past the end
 * of the input read as zero. */
uint64_t node_evaluate(const struct exprs *exprs, label_t label, const uint64_t *values,
                       const uint8_t *input, size_t input_size);

/* Whether a node is safe to evaluate: a known operation, earlier operands of fitting widths, and
 * offsets within the tables and within `input_size`. */
bool node_is_valid(const struct exprs *exprs, label_t label, size_t input_size);
