/* What a run found, as plain data. Any string may hold any bytes but zero. Source paths are
 * relative to the project's root, or absolute if they lie outside it. */
#pragma once

#include "model/failure.h"
#include "model/finding.h"
#include "model/schema.h"

typedef VEC(uint32_t) line_numbers_t; /* in order */

/* How many lines or branches are covered, of how many. */
struct tally {
  uint64_t covered, total;
};

/* 100 if there is nothing to cover. */
static inline double tally_percent(struct tally tally) {
  return tally.total ? 100.0 * tally.covered / tally.total : 100;
}

struct coverage {
  struct tally lines, branches;
};

/* How often something ran: in the suite, and in the suite and the cases together. */
struct hits {
  uint32_t before, after;
  bool needs_failure; /* only cases with a failure reach it */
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

struct file_coverage {
  char *path;
  struct coverage before, after;
  line_numbers_t new_lines;                /* those that only new cases reach */
  VEC(struct line_coverage) lines;         /* those with code, in order */
  VEC(struct function_coverage) functions; /* by name */
  uint64_t digest;                         /* of the source, wherever it is checked out */
  char *page;                              /* gcovr's HTML page, relative to the output directory */
};

enum test_status { TEST_PASSED, TEST_FAILED, TEST_TIMED_OUT, TEST_SKIPPED };

/* One of the project's tests, run before anything was changed. */
struct test_result {
  char *name;
  enum test_status status;
  double seconds;
  char *output; /* of one that failed or timed out; otherwise null */
};

typedef VEC(struct test_result) test_results_t;

struct input_result {
  char *origin; /* "tests/data/a.png", "tests/io.c:40", "standard input", "argument 2" */
  char *kind;   /* "file", "stdin", "argument", "literal" or "constant" */
  char *test;
  char *skip_reason; /* null if it was explored */
  uint64_t size, runs, cases;
  double seconds;
};

/* Who calls a public function. Of two runs that differ, the earlier value holds. */
enum function_use {
  FUNCTION_CALLED_BY_TESTS,  /* from test code */
  FUNCTION_REACHED_BY_TESTS, /* they run it, but only the code under test calls it */
  FUNCTION_CALLED_BY_US,     /* only by new calls */
  FUNCTION_NOT_CALLED,       /* it is callable, but no case calls it */
  FUNCTION_NOT_CALLABLE,
};

struct public_function {
  struct frame place; /* its name, and where a header declares it */
  enum function_use use;
  char *reason; /* why it is not callable; otherwise null */
};

/* The calls that symtest made up. Their drivers are not among the tests' inputs. */
struct new_calls {
  VEC(struct public_function) functions; /* by header and line */
  uint64_t runs, cases;
};

/* The allocations and I/O that symtest made fail. */
struct failure_stats {
  uint64_t runs, cases;
  double seconds; /* of all threads together */
  struct policy policy;
};

/* A place where tracing lost a value, or a hard branch: one that the solver could not flip. */
struct blocker {
  struct frame place;
  char *cause;
  uint64_t count;
};

typedef VEC(struct blocker) blockers_t; /* worst first */

/* A stretch of the code under test that neither a test nor a case reaches. */
struct uncovered_piece {
  struct frame place; /* where it starts */
  uint32_t last_line;
  uint64_t lines;   /* with code, its helpers' included */
  uint64_t helpers; /* functions that only it calls */
  char *needs;      /* what would reach it */
};

/* A point in the search's progress. */
struct sample {
  double seconds;
  uint64_t runs, directions;
  uint64_t findings; /* confirmed ones; there is a sample for each rise */
};

typedef VEC(struct sample) samples_t;

struct stats {
  uint64_t runs, traces, queries, cases;
  double seconds, cpu_seconds;
  struct {
    uint64_t invert, jigsaw, z3;
  } solved;
  uint64_t aimed;        /* answers to full path queries that were run */
  uint64_t arrived;      /* how many of those took the branch */
  uint64_t full_traces;  /* traces cut short by a full expression table */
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

/* The coverage at one commit: a line of history.jsonl. */
struct milestone {
  struct revision revision;
  struct coverage before, after;
  uint64_t findings;                /* confirmed ones */
  VEC(struct milestone_file) files; /* by path */
  bool has_older_counts; /* written when exception edges still counted as branches; not stored */
};

struct changed_file {
  char *path;
  line_numbers_t lines; /* added or changed */
  line_numbers_t cuts;  /* those that directly follow deleted lines */
};

/* What --diff found. */
struct changes {
  char *base;   /* as the user named it; null without --diff */
  char *commit; /* its last common ancestor with the work tree */
  VEC(struct changed_file) files;
};

/* A call that has another outcome than at the base revision. */
struct difference {
  char id[9];           /* from the place */
  char *function;       /* the first call of the program that differs */
  char *call;           /* that call, with its arguments */
  char *before, *after; /* its outcomes */
  struct frame place;   /* of the change that likely causes it; it has no function */
  char *calls;          /* for new calls, the source; otherwise null */
  char *test, *origin;  /* otherwise these; the origin is null if no input is changed */
  struct bytes input;
  char *input_source; /* as in struct finding */
  char *case_path;    /* relative to the output directory */
};

/* A stored finding that has gone. Its place has no line. */
struct fixed_finding {
  char id[9];
  char *kind;
  struct frame place;
};

typedef VEC(struct fixed_finding) fixed_findings_t;

/* Of two runs that differ, the earlier value holds, unless it is the first. */
enum comparison_extent {
  COMPARISON_NOT_TRIED,
  COMPARED_NOTHING,
  COMPARED_IN_PART,
  COMPARED_WHOLLY
};

struct comparison_result {
  enum comparison_extent extent;
  uint64_t runs;                     /* on each revision */
  VEC(struct changed_file) unpassed; /* the lines of each hunk that none of them reached */
  VEC(struct difference) differences;
  fixed_findings_t fixed; /* those that the base revision has */
};

#define GATE_NO_DIFFERENCES "no differences"

struct gate_result {
  char *name, *message;
  bool passed;
};

enum exit_status {
  EXIT_CLEAN,
  EXIT_FINDING,    /* a confirmed finding, or a gate that failed */
  EXIT_BROKEN,     /* wrong usage, a broken set-up, nothing to explore, or no coverage data */
  EXIT_TEST_FAILED /* no finding, but a test failed before anything was changed */
};

struct results {
  int exit;    /* an exit_status */
  char *error; /* why the run could not be completed; otherwise null */
  char *root;  /* absolute */
  uint64_t seed;
  test_results_t tests;
  VEC(struct input_result) inputs;
  struct new_calls new_calls;
  struct failure_stats failures;
  struct comparison_result comparison;
  VEC(struct finding) findings; /* confirmed ones first */
  fixed_findings_t fixed;       /* since the stored run, or since the base revision */
  VEC(struct misuse) misuses;   /* none has the id of a finding */
  struct coverage before, after;
  VEC(struct file_coverage) files; /* by path */
  blockers_t losses, hard_branches;
  samples_t samples;
  struct stats stats;
  uint32_t shard, shards; /* I and N of --shard I/N; otherwise 0 */
  strings_t warnings;     /* shown in the reports; they do not change the verdict */

  /* Filled in by the functions of report.h. */
  uint64_t time; /* when the coverage was counted, in seconds since 1970 */
  struct revision revision;
  VEC(struct milestone) ancestors; /* recorded ones, nearest first */
  struct changes changes;
  VEC(struct gate_result) gates;
  VEC(struct uncovered_piece) uncovered; /* the largest, in that order */
  VEC(struct results) parts; /* the single runs that were merged, without their `files` */
};

void results_free(struct results *results);

/* The exit_status that the findings, the error and the tests call for. Gates are not considered. */
int results_exit_status(const struct results *results);

/* How many tests, findings and public functions have each status, and how many inputs were explored
 * and skipped. */
struct result_counts {
  size_t tests[TEST_SKIPPED + 1], findings[FINDING_SUPPRESSED + 1], explored, skipped;
  size_t new_findings[FINDING_SUPPRESSED + 1];
  size_t functions[FUNCTION_NOT_CALLABLE + 1];
};

struct result_counts results_count(const struct results *results);

/* Null if there is none. */
struct finding *results_find_finding(const struct results *results, const char *id);
struct file_coverage *results_find_file(const struct results *results, const char *path);
struct line_coverage *results_find_line(const struct file_coverage *file, uint32_t number);
/* The orders in which files and their lines are kept, as bsearch takes them. */
int results_by_path(const void *path, const void *file);
int results_by_number(const void *number, const void *line);

/* The schemas of the structs above that are stored, copied or freed on their own. */
extern const struct schema results_schema, texts_schema, revision_schema, milestone_schema,
    gates_schema, u64_schema, real_schema, coverage_schema, line_schema, line_numbers_schema,
    stack_schema, failures_schema, samples_schema, stats_schema;
/* Each status as it is stored and shown, ending in null. */
extern const char *const test_status_names[], *const finding_status_names[],
                                                  *const finding_cause_names[],
                                                      *const function_use_names[],
                                                          *const finding_age_names[],
                                                              *const comparison_extent_names[];
