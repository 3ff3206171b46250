/* An index of a path, which all queries of one call share: the nodes and bytes that they depend on,
 * the users of each, and from which prefix on the constraints leave each only one value. For
 * example, if the third constraint is x + 1 == 5, then x is constrained from prefix 3, and x * x is
 * fixed from there. The index is built once, in time proportional to those nodes, and then only
 * read.
 *
 * LENGTH is treated as eight more bytes of input, which follow the real ones. */
#pragma once

#include "jigsaw/core/label_set.h"
#include "jigsaw/core/query.h"
#include "jigsaw/core/sparse_array.h"

#define NEVER UINT32_MAX /* as a prefix */

/* One operand of one node: 4 * the node's label + the operand's position. 0 ends a list. */
typedef uint32_t use_t;

struct indexed_node {
  uint64_t value;            /* by the reference evaluator; the recorded one is not trusted */
  uint32_t constrained_from; /* from this prefix on, changing it violates a constraint */
  uint32_t fixed_from;       /* and from this one, it is constrained or its operands are fixed */
  use_t first_use;           /* in rising order of the users' labels */
  use_t next_use[3];         /* for each of its operands, that operand's next use */
  uint32_t tree_size;        /* its size as a tree; saturates */
};

struct indexed_byte {
  uint32_t offset;
  uint32_t constrained_from;
  uint32_t first_reader; /* an index into `readers` */
  uint8_t value;
};

struct byte_reader {
  label_t label;
  uint32_t next; /* 0 ends the list */
};

struct path_index {
  const struct path *path;
  VEC(struct indexed_node) nodes;  /* by label; filled in only for `reachable` */
  VEC(label_t) reachable;          /* from the queries and constraints, in falling order */
  VEC(label_t) highest_label;      /* by prefix, the highest label among its constraints */
  VEC(struct indexed_byte) bytes;  /* those that a reachable node reads */
  VEC(uint32_t) byte_numbers;      /* by offset, an index into `bytes`; stale for other bytes */
  VEC(struct byte_reader) readers; /* the leaves that read each byte */
  VEC(label_t) stack;
  struct label_set pending;
};

/* Fills in an index that is all zero or has been used before, and returns the work. */
uint64_t path_index_build(struct path_index *index, const struct path *path,
                          const struct query *queries, size_t count);
void path_index_free(struct path_index *index);

static inline bool node_reads_input(const struct node *node) {
  return node->op == OP_INPUT || node->op == OP_LENGTH;
}

/* The offset of the first byte that such a node reads. */
static inline uint32_t path_index_offset(const struct path_index *index, const struct node *node) {
  return node->op == OP_LENGTH ? index->path->input_size : node->arg[0];
}

/* The index into `bytes` of the byte that is at position `i` in such a node. */
static inline uint32_t path_index_byte_number(const struct path_index *index,
                                              const struct node *node, unsigned i) {
  return index->byte_numbers.items[path_index_offset(index, node) + i];
}
