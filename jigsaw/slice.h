/* Cuts a problem out of a path: a query, and those constraints that have stood in its way so far.
 *
 * The cut follows only the bits that matter, and ends at any node that the prefix fixes. Whatever
 * it so assumes is itself a constraint, which the trial will bring in if a candidate breaks it. */
#pragma once

#include "jigsaw/problem.h"
#include "jigsaw/trial.h"

struct slice_node {
  label_t label, copy; /* in the path, and in the problem */
  uint64_t demanded;   /* the bits that matter */
  bool is_root;
};

struct slice_byte {
  uint32_t number; /* in the survey */
  label_t copy;
  uint8_t demanded;
};

struct slice {
  const struct trial *trial;
  uint32_t prefix;
  VEC(label_t) kept; /* held nodes that must keep their value */
  VEC(struct slice_node) nodes;
  VEC(struct slice_byte) bytes;
  VEC(uint32_t) node_slots, byte_slots; /* by label and by byte number; stale for non-members */
  VEC(uint32_t) order;                  /* the slots of the nodes to copy, users first */
  struct label_set pending;
};

/* Adds a node to `kept`, unless it was there at the last cut. */
void slice_keep(struct slice *slice, label_t label);

/* Builds the problem, starting from the trial's input. Past about `limit` nodes, large expressions
 * are replaced by their values in the trial, and the problem is no longer exact. */
void slice_cut(struct slice *slice, const struct trial *trial, const struct query *query,
               size_t limit, struct problem *problem);
void slice_free(struct slice *slice);
