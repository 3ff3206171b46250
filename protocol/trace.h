/* A trace: what one traced run leaves in shared memory for the engine. The engine zeroes the header
 * before the run. The runtime only appends, so the trace of a run that crashed is still whole. */
#pragma once

#include "protocol/expr.h"

enum {
  TRACE_MAX_NODES = 1 << 22,
  TRACE_MAX_BRANCHES = 1 << 20,
  TRACE_MAX_TABLE_BYTES = 1 << 22,
  TRACE_MAX_LOSSES = 1 << 10,
  TRACE_MAX_FREEZES = 1 << 10,
};

enum branch_kind {
  /* A path constraint: this bit must keep its value. Changing it leads to `site`, the direction
   * that was not taken. */
  BRANCH_IF,
  /* No constraint, but changing this bit leads to `site`: another case of a switch, the other
   * arm of a select, or a match that is counted. It is recorded before the constraints that would
   * rule the change out. */
  BRANCH_OPTION,
  /* This bit is 0, and 1 would be a fault at `site`. It too is recorded before such constraints. */
  BRANCH_FAULT,
  /* A value of any width was concretized: an index, an address, a size, a call's target. The path
   * depends on it, and other values are worth trying. */
  BRANCH_VALUE,
  BRANCH_KIND_COUNT
};

enum fault_kind {
  FAULT_BOUNDS,
  FAULT_DIVISION,
  FAULT_OVERFLOW,
  FAULT_SHIFT,
  FAULT_ALLOCATION,
  FAULT_ZERO_BITS
};

struct branch {
  label_t label;
  uint32_t site;  /* a libc model names the site that called it, where that is known */
  uint32_t frame; /* the low half of the stack's address, in the function that last branched */
  uint16_t call;  /* calls from test code into the library begun so far in this run; saturates */
  uint8_t kind : 3;
  uint8_t in_test : 1; /* test code was running, or system code on its behalf */
  uint8_t fault;       /* for BRANCH_FAULT */
};

enum loss_cause {
#define LOSS(name, text) LOSS_##name,
#include "protocol/losses.def"
#undef LOSS
  LOSS_CAUSE_COUNT
};

/* A place where a value that depended on the input was made concrete. */
struct loss {
  uint32_t site;
  uint32_t cause;
  uint32_t count;
};

enum freeze_reason { FREEZE_PATH, FREEZE_COMMAND, FREEZE_ENVIRONMENT, FREEZE_FORMAT, FREEZE_COUNT };

/* Input bytes that must not be changed, because they became a path, a command or the like. */
struct freeze {
  uint32_t offset;
  uint32_t size;
  uint32_t reason;
  /* The use was the test's own, or the bytes only name a file to read, which is an input itself. */
  uint32_t is_incidental;
};

/* The bytes of the input that get labels. All zero is the whole of it, with its length. */
struct trace_window {
  uint32_t start, size;
};

struct trace_header {
  /* Set by the engine. */
  uint32_t node_limit; /* at most TRACE_MAX_NODES; past it, tracing stops and the program goes on */
  uint32_t site_limit; /* if not 0, on one site's nodes, besides conditions and constants */
  struct trace_window window;
  uint32_t self_check; /* compare each node's value with the one that the program computed */
  uint32_t aim_faults; /* record BRANCH_FAULT */
  /* For a text that may grow: how many bytes after the labelled ones a node may name. They read as
   * zero, and an answer that changes them asks for a longer text. */
  uint32_t spare_bytes;
  /* Set by the runtime. A count may exceed its array's length, once that is full. */
  uint32_t node_count; /* includes the unused node 0 */
  uint32_t branch_count;
  uint32_t tables_size;
  uint32_t loss_count;
  uint32_t freeze_count;
  uint32_t full;    /* a limit was reached */
  uint32_t checked; /* nodes that the self-check compared; a mismatch is a LOSS_MISMATCH */
};

struct trace {
  struct trace_header header;
  struct loss losses[TRACE_MAX_LOSSES];
  struct freeze freezes[TRACE_MAX_FREEZES];
  struct branch branches[TRACE_MAX_BRANCHES];
  struct node nodes[TRACE_MAX_NODES];
  uint8_t tables[TRACE_MAX_TABLE_BYTES];
};
