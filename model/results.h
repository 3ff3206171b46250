/* What a run found, as plain data. Any string may hold any bytes but zero. Source paths are
 * relative to the project's root, or absolute if they lie outside it. */
#pragma once

#include "model/finding.h"

typedef VEC(uint32_t) line_numbers_t; /* in order */

struct tally {
  uint64_t covered, total;
};

/* With nothing to cover, nothing is missed. */
static inline double tally_percent(struct tally tally) {
  return tally.total ? 100.0 * tally.covered / tally.total : 100;
}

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
  char *page;                              /* gcovr's, relative to the output directory */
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

/* A place where tracing lost a value, or a branch that the solver could not turn. */
struct blocker {
  struct frame place;
  char *cause;
  uint64_t count;
};

typedef VEC(struct blocker) blockers_t; /* worst first */

/* A point in the search's progress. */
struct sample {
  double seconds;
  uint64_t runs, directions;
  uint64_t findings; /* confirmed ones; there is a sample for each rise */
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

/* The state of the source. Without git, the commit is this prefix and a digest of the code under
 * test, there is no subject or time, and the depth counts the states recorded so far. */
#define REVISION_WITHOUT_GIT "source-"
struct revision {
  char *commit, *subject;
  uint64_t time;  /* of the commit, in seconds since 1970 */
  uint64_t depth; /* how many commits lead to it */
};

struct milestone_file {
  char *path;
  struct coverage after;
};

/* A line of history.jsonl. */
struct milestone {
  struct revision revision;
  struct coverage before, after;
  uint64_t findings;                /* confirmed ones */
  VEC(struct milestone_file) files; /* by path */
};

struct changed_file {
  char *path;
  line_numbers_t lines; /* added or changed */
  line_numbers_t cuts;  /* those that follow lines which were removed outright */
};

/* What --diff found. */
struct changes {
  char *base; /* as the user named it; null without --diff */
  VEC(struct changed_file) files;
};

struct gate_result {
  char *name, *message;
  bool passed;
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
  VEC(struct file_coverage) files; /* by path */
  blockers_t losses, hard_branches;
  VEC(struct sample) samples;
  struct stats stats;
  uint32_t shard, shards; /* I and N of --shard I/N; otherwise 0 */
  strings_t warnings;     /* shown in the reports; they do not change the verdict */

  /* Filled in by the functions of report.h. */
  uint64_t time; /* when the coverage was counted, in seconds since 1970 */
  struct revision revision;
  VEC(struct milestone) ancestors; /* recorded ones, nearest first */
  struct changes changes;
  VEC(struct gate_result) gates;
  VEC(struct results) parts; /* the single runs that were merged, less their files */
};

void results_free(struct results *results);
