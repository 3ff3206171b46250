/* A kernel evaluates one expression for up to LANES candidates at once. It is a normalized
 * expression with its arguments, and runs as compiled code if there is any, or else in the
 * interpreter. Results and counted work are the same either way. One thread uses a set of kernels
 * at a time. */
#pragma once

#include "jigsaw/jit/interpreter.h"
#include "jigsaw/jit/jit.h"
#include "support/alloc.h"
#include "support/table.h"

#include <string.h>

struct kernel {
  uint32_t first, count; /* its instructions and arguments */
  uint32_t cost;         /* of one block of lanes, in work */
  uint32_t cached;       /* its index in `cached` */
};

/* This thread's view of an expression in the JIT's cache, which it can read without a lock. */
struct cached_expr {
  uint64_t hash;
  uint64_t interpreted_work; /* not yet reported to the JIT */
  kernel_code *code;
};

struct kernels {
  _Alignas(64) uint32_t scores[LANES]; /* no vector of them straddles two cache lines */
  struct jit *jit;
  const uint8_t *tables;
  VEC(struct kernel) list;
  VEC(struct instruction) instructions;
  VEC(uint64_t) arguments;
  VEC(label_t) sources;    /* the node behind each instruction */
  VEC(uint32_t) positions; /* by label, its instruction in the last kernel; stale for others */
  VEC(label_t) stack;
  VEC(struct cached_expr) cached;
  struct table cached_by_hash;
  VEC(struct lane_block) registers;
  VEC(uint8_t) columns;
  uint64_t interpreted, compiled; /* candidates, once for each kernel that saw them */
};

/* Drops the kernels, but keeps the cache. */
void kernels_reset(struct kernels *kernels, const uint8_t *tables);
void kernels_free(struct kernels *kernels);

/* Adds the kernel of a node of at most 32 bits, whose leaves are as in core/expr_graph.h. */
uint32_t kernels_add(struct kernels *kernels, const struct node *nodes, label_t root,
                     uint64_t *work);

static inline void kernels_reserve_columns(struct kernels *kernels, size_t variables) {
  VEC_RESERVE(&kernels->columns, variables * LANES);
}

/* A variable's value in each lane. */
static inline uint8_t *kernels_column(const struct kernels *kernels, size_t variable) {
  return kernels->columns.items + variable * LANES;
}

static inline uint32_t lanes_for(size_t candidates) {
  return (candidates + LANE_BLOCK - 1) / LANE_BLOCK * LANE_BLOCK;
}

static inline void kernels_clear_scores(struct kernels *kernels, uint32_t lanes) {
  memset(kernels->scores, 0, lanes * sizeof *kernels->scores);
}

/* Adds to `scores` as kernel_code describes, and returns the lowest. */
uint32_t kernels_run(struct kernels *kernels, uint32_t number, uint32_t lanes, uint32_t penalty,
                     uint64_t *work);

/* The first lane with this score. Some lane must have it. */
uint32_t kernels_find_score(const struct kernels *kernels, uint32_t score);
