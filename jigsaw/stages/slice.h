/* Constraint slicing: builds a problem from a query and the constraints that earlier solutions
 * violated.
 *
 * The slice follows only the bits that matter, and treats any node that the prefix fixes as a
 * constant. If a solution changes such a node, the verifier reports it, and it joins the next
 * slice. */
#pragma once

#include "jigsaw/core/verifier.h"
#include "jigsaw/stages/problem.h"

struct slice_node {
  label_t label, copy; /* in the path, and in the problem */
  uint64_t demanded;   /* the bits that matter */
  bool is_root;
};

struct slice_byte {
  uint32_t number; /* in the path index */
  label_t copy;
  uint8_t demanded;
};

struct slice {
  const struct verifier *verifier;
  uint32_t prefix;
  VEC(label_t) kept; /* constrained nodes that must keep their value */
  VEC(struct slice_node) nodes;
  VEC(struct slice_byte) bytes;
  VEC(uint32_t) node_slots, byte_slots; /* by label and by byte number; stale for others */
  VEC(uint32_t) order;                  /* the slots of the nodes to copy, users first */
  struct label_set pending;
};

/* Adds a node to `kept`, unless it was a root of the last slice. */
void slice_keep(struct slice *slice, label_t label);

/* Builds the problem, starting from the verifier's input. Past about `limit` nodes, large
 * expressions are replaced by their current values, and the problem is no longer exact. */
void slice_build(struct slice *slice, const struct verifier *verifier, const struct query *query,
                 size_t limit, struct problem *problem);
void slice_free(struct slice *slice);
