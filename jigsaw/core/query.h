/* What the solver is given and what it returns: a path, queries about it, and their answers. */
#pragma once

#include "protocol/expr.h"

/* What one traced run showed. Every node is valid by node_is_valid, but its recorded value comes
 * from a test process and may be wrong: that may cost an answer, and nothing worse. */
struct path {
  struct exprs exprs;
  const uint8_t *input;
  size_t input_size;
  const uint8_t *pinned;         /* for each byte, whether it must stay as it is; or null */
  size_t length;                 /* the value of LENGTH; at most input_size */
  size_t min_length, max_length; /* the values that an answer may give LENGTH */
  const label_t *constraints;    /* in the order of execution; each keeps its recorded value */
  uint32_t constraint_count;
};

/* Asks for an input that gives `label` the value `value` (or any other, if `differs`), and keeps
 * the first `prefix` constraints. */
struct query {
  label_t label;
  uint32_t prefix;
  uint64_t value;
  bool differs;
  bool use_z3;    /* ask Z3 if the cheap stages neither solve nor refute it */
  bool only_z3;   /* with use_z3: leave those stages out, to measure them */
  bool optimist;  /* if all else fails, ignore the prefix: optimistic solving */
  uint8_t effort; /* each step above 0 multiplies the budgets by four */
};

enum answer_status {
  ANSWER_UNKNOWN,
  ANSWER_UNSATISFIABLE,
  ANSWER_SOLVED,
  ANSWER_LAST_BRANCH, /* `label` has its value, but some constraint is broken */
};

enum stage { STAGE_INVERT, STAGE_SEARCH, STAGE_Z3, STAGE_COUNT };

struct patch {
  uint32_t offset;
  uint8_t byte;
};

struct answer {
  enum answer_status status;
  enum stage stage;      /* the one that solved or refuted it */
  struct patch *patches; /* only bytes that differ; the caller frees the array */
  uint32_t patch_count;
  size_t length; /* LENGTH's value: the path's own, unless the query needs another */
  uint64_t work; /* counted, in units of about a nanosecond */
};
