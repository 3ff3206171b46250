/* What all queries of one call need to know about a path: which nodes and bytes matter, who uses
 * each, and from which prefix on the constraints leave it only one value. It is built once, in time
 * proportional to those nodes, and then only read.
 *
 * LENGTH is treated as eight more bytes of input, which follow the real ones. */
#pragma once

#include "jigsaw/jigsaw.h"
#include "jigsaw/label_set.h"
#include "jigsaw/sparse.h"

#define NEVER UINT32_MAX /* as a prefix */

/* One operand of one node: 4 * the node's label + the operand's position. 0 ends a list. */
typedef uint32_t use_t;

struct survey_node {
  uint64_t value;      /* by the reference evaluator; the recorded one is not trusted */
  uint32_t held_from;  /* from this prefix on, a change of it breaks a constraint */
  uint32_t fixed_from; /* and from this one on it is held, or all its operands are fixed */
  use_t first_use;     /* in rising order of the users' labels */
  use_t next_use[3];   /* for each of its operands, that operand's next use */
  uint32_t weight;     /* its size as a tree; saturates */
};

struct survey_byte {
  uint32_t offset;
  uint32_t held_from;
  uint32_t first_reader; /* an index into `readers` */
  uint8_t value;
};

struct survey_reader {
  label_t label;
  uint32_t next; /* 0 ends the list */
};

struct survey {
  const struct path *path;
  VEC(struct survey_node) nodes;     /* by label; only those in `touched` are filled in */
  VEC(label_t) touched;              /* in falling order */
  VEC(label_t) reach;                /* by prefix, the highest label among its constraints */
  VEC(struct survey_byte) bytes;     /* those that a touched node reads */
  VEC(uint32_t) byte_numbers;        /* by offset, an index into `bytes`; stale for other bytes */
  VEC(struct survey_reader) readers; /* the leaves that read each byte */
  VEC(label_t) stack;
  struct label_set pending;
};

/* Fills in a survey that is all zero or has been used before, and returns the work. */
uint64_t survey_take(struct survey *survey, const struct path *path, const struct query *queries,
                     size_t count);
void survey_free(struct survey *survey);

static inline bool node_reads_input(const struct node *node) {
  return node->op == OP_INPUT || node->op == OP_LENGTH;
}

/* The offset of the first byte that such a node reads. */
static inline uint32_t survey_offset(const struct survey *survey, const struct node *node) {
  return node->op == OP_LENGTH ? survey->path->input_size : node->arg[0];
}

/* The index into `bytes` of the byte that is at position `i` in such a node. */
static inline uint32_t survey_byte_number(const struct survey *survey, const struct node *node,
                                          unsigned i) {
  return survey->byte_numbers.items[survey_offset(survey, node) + i];
}
