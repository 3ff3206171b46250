/* A term is a concolic value: the concrete bits, and the label of the expression that computes them
 * from the input. Building one folds constants and simplifies, so the result may have no label
 * although its operands did. If the trace has no room for a node, the result has no label
 * either. */
#pragma once

#include "runtime/trace/nodes.h"

struct term {
  uint64_t bits;
  label_t label; /* 0 for a constant */
  uint32_t width;
};

static inline struct term constant(uint64_t bits, unsigned width) {
  return (struct term){bits & width_mask(width), 0, width};
}

static inline struct term constant_like(struct term term, uint64_t bits) {
  return constant(bits, term.width);
}

static inline bool is_constant(struct term term, uint64_t bits) {
  return !term.label && term.bits == (bits & width_mask(term.width));
}

static inline struct term term_of(label_t label) {
  const struct node *node = &tracer.nodes[label];
  return (struct term){node->value, node->op == OP_CONST ? 0 : label, node->width};
}

static inline enum op term_op(struct term term) {
  return term.label ? tracer.nodes[term.label].op : OP_CONST;
}

static inline struct term term_operand(struct term term, unsigned index) {
  return term_of(tracer.nodes[term.label].arg[index]);
}

/* Whether the term is this binary operation with a constant on the right, where constants go. */
static inline bool term_is_by_constant(struct term term, enum op op) {
  return term_op(term) == op && !term_operand(term, 1).label;
}

/* No input makes the term greater, as an unsigned number. */
static inline uint64_t term_maximum(struct term term) {
  return term.label ? width_mask((tracer.nodes[term.label].marks & MARK_BITS) + 1) : term.bits;
}

static inline bool term_never_negative(struct term term) {
  return term_maximum(term) <= width_mask(term.width) >> 1;
}

/* The program's value with its label, or without if the label's node has another value. */
static inline struct term term_matching(label_t label, uint64_t bits, unsigned width) {
  bool matches = label && label < TRACE_MAX_NODES && tracer.nodes[label].value == bits &&
                 tracer.nodes[label].width == width;
  return (struct term){bits, matches ? label : 0, width};
}

/* The node as it stands, with no simplification. `operands` are as many as the operation takes. */
struct term term_node(struct node node, const struct term *operands);

/* `size` bytes of the input, which must be labelled or spare. */
struct term term_input(size_t offset, unsigned size) SHARED(term_input);
struct term term_length(void) SHARED(term_length);

/* An operation of one operand, for which there is no function below. */
struct term term_unary(enum op op, struct term a, unsigned width) SHARED(term_unary);
/* Any operation of two operands of one width, comparisons included. */
struct term term_binary(enum op op, struct term a, struct term b) SHARED(term_binary);
struct term term_select(struct term condition, struct term a, struct term b) SHARED(term_select);
struct term term_extract(struct term a, unsigned low, unsigned width) SHARED(term_extract);
struct term term_concat(struct term high, struct term low);
/* Extends or truncates. */
struct term term_resize(struct term a, unsigned width, bool is_signed) SHARED(term_resize);

static inline struct term term_with(enum op op, struct term a, uint64_t b) {
  return term_binary(op, a, constant_like(a, b));
}

static inline struct term term_not(struct term a) { return term_with(OP_XOR, a, UINT64_MAX); }
static inline struct term term_negate(struct term a) {
  return term_binary(OP_SUB, constant_like(a, 0), a);
}
static inline struct term term_and(struct term a, struct term b) {
  return term_binary(OP_AND, a, b);
}
static inline struct term term_or(struct term a, struct term b) { return term_binary(OP_OR, a, b); }
static inline struct term term_is_negative(struct term a) { return term_with(OP_SLT, a, 0); }

/* Whether low <= a <= high. */
static inline struct term term_within(struct term a, uint64_t low, uint64_t high) {
  return low == high ? term_with(OP_EQ, a, low)
                     : term_with(OP_ULE, term_with(OP_SUB, a, low), high - low);
}
