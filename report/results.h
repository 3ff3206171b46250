/* What a run found, as plain data. Any string may hold any bytes but zero. Source paths are
 * relative to the project's root, or absolute if they lie outside it. */
#pragma once

#include "common/bytes.h"

typedef VEC(uint32_t) line_numbers_t; /* in order */

struct tally {
  uint64_t covered, total;
};

struct coverage {
  struct tally lines, branches;
};

/* How often something ran: in the suite, and in the suite and the cases together. */
struct hits {
  uint32_t before, after;
};

struct line_coverage {
  uint32_t number;
  struct hits hits;
  VEC(struct hits) branches;
};

struct function_coverage {
  char *name; /* its linkage name */
  uint32_t line;
  struct hits hits;
};

/* What only new cases reach in one file is in `new_lines`. */
struct file_coverage {
  char *path;
  struct coverage before, after;
  line_numbers_t new_lines;
  VEC(struct line_coverage) lines;         /* those with code, in order */
  VEC(struct function_coverage) functions; /* by name */
  uint64_t digest;                         /* of the source, wherever it is checked out */
};

enum test_status { TEST_PASSED, TEST_FAILED, TEST_TIMED_OUT, TEST_SKIPPED };

/* One of the project's tests, run before anything was changed. */
struct test_result {
  char *name;
  enum test_status status;
  double seconds;
  char *output; /* of one that failed or timed out; otherwise null */
};

struct input_result {
  char *origin; /* "tests/data/a.png", "tests/io.c:40", "standard input", "argument 2" */
  char *kind;   /* "file", "stdin", "argument", "literal" or "constant" */
  char *test;
  char *skip_reason; /* null if it was explored */
  uint64_t size, runs, cases;
  double seconds;
};

struct frame {
  char *function;
  char *file; /* null if unknown */
  uint32_t line;
};

enum finding_status { FINDING_CONFIRMED, FINDING_UNCONFIRMED, FINDING_SUPPRESSED };

struct finding {
  char id[9];
  enum finding_status status;
  char *kind;         /* "heap-buffer-overflow", "abort", "signed-integer-overflow", ... */
  char *message;      /* one line, such as the sanitizer's own */
  char *doubt;        /* why it is unconfirmed; otherwise null */
  struct frame place; /* the innermost frame in the code under test */
  VEC(struct frame) stack;
  size_t input;    /* an index into the inputs */
  char *case_path; /* relative to the output directory */
  char *replay;    /* the shell command that replays it */
  struct bytes before, after;
};

/* A place where tracing lost a value, or a branch that the solver could not turn. */
struct obstacle {
  struct frame place;
  char *cause;
  uint64_t count;
};

/* A point in the search's progress. */
struct sample {
  double seconds;
  uint64_t runs, directions;
};

struct stats {
  uint64_t runs, traces, queries, cases;
  double seconds, cpu_seconds;
  struct {
    uint64_t invert, jigsaw, z3;
  } solved;
  uint64_t aimed,
      arrived;          /* answers to full path queries that were run; those that took the branch */
  uint64_t full_traces; /* traces cut short by a full expression table */
  uint64_t self_checked; /* nodes compared by the self-check */
  uint64_t shapes_compiled, compiled_candidates;
  const char *instruction_set; /* static */
};

struct results {
  int exit;
  char *error; /* why the exit status is 2; otherwise null */
  char *root;  /* absolute */
  uint64_t seed;
  VEC(struct test_result) tests;
  VEC(struct input_result) inputs;
  VEC(struct finding) findings; /* confirmed ones first */
  struct coverage before, after;
  VEC(struct file_coverage) files;       /* by path */
  VEC(struct obstacle) losses, resisted; /* worst first */
  VEC(struct sample) samples;
  struct stats stats;
};

void finding_free(struct finding *finding);
void results_free(struct results *results);
