/* Results in; files and screens out. A function that can fail returns null, or a message with the
 * cause and the remedy, which the caller frees. */
#pragma once

#include "model/results.h"
#include "support/text.h"

#include <stdio.h>

/* A function of test code in a file that is otherwise under test. */
struct excluded_function {
  char *file;     /* absolute */
  char *function; /* its linkage name */
};

/* gcov data of the coverage variant. Each directory was a GCOV_PREFIX, so below it a .gcda file has
 * its object's absolute path, and the .gcno file lies at that path itself. Both are scratch
 * directories that the report may write to. Sources that the notes name by a relative path are
 * looked for from the root. */
struct coverage_data {
  const char *suite_directory; /* from the project's whole test suite */
  const char *cases_directory; /* from the cases alone; may be empty */
  strings_t files;             /* the code under test, by absolute path */
  VEC(struct excluded_function) excluded;
};

/* Runs gcovr: fills in the results' before, after and files, and writes coverage/ in `out`. No
 * data, or 0 of 0 lines, is a failure. */
char *report_coverage(struct results *results, const struct coverage_data *data, const char *out);

/* For --diff, before exploring: fills in the results' changes, which are the lines below their root
 * that differ between the work tree and its last common ancestor with `revision`. */
char *report_changes(struct results *results, const char *revision);

/* For `symtest merge`, in place of a run and report_coverage: fills in empty results with the union
 * of the runs in `directories` (ending in null) and in `out` itself, sets their exit status, joins
 * the histories and writes coverage/. Sources are taken from `root` if it has them, or else from
 * where a run had them. Nothing is written if a directory cannot be read or does not fit. */
char *report_merge(struct results *results, char *const *directories, const char *root,
                   const char *out);

/* Records results that have coverage in history.jsonl, and fills in their revision and ancestors.
 */
char *report_history(struct results *results, const char *out);

/* Conditions on the coverage of the suite and the cases together. Zero turns one off. */
struct gates {
  double min_line_percent, min_branch_percent;
  bool no_drop; /* from the nearest recorded ancestor */
};

/* After report_history: fills in the results' gates, and returns whether all passed. One shard of
 * several is not judged; the merge is. */
bool report_gates(struct results *results, const struct gates *gates);

/* Writes every other file of the output directory but cases/. */
char *report_write(const struct results *results, const char *out);

/* The screen that ends a run. It shows the results' error too. */
void report_print(const struct results *results, const char *out, FILE *stream);

/* A finding's place, input, stack and replay command, as that screen shows them. */
void report_print_finding(const struct results *results, const struct finding *finding,
                          FILE *stream);

/* The inputs, for `symtest list`. */
void report_print_inputs(const struct results *results, FILE *stream);

struct progress {
  double seconds;
  double fraction; /* of the budget */
  uint64_t runs, new_directions, cases, findings;
};

/* Call it often: it redraws one line on a terminal, and elsewhere prints a line now and then. */
void report_progress(const struct progress *progress, FILE *stream);
void report_progress_end(FILE *stream);

/* For `symtest doctor`: whether gcovr and llvm-cov can be used. Appends a line for each to `found`.
 */
char *report_check_tools(struct bytes *found);

/* The same before a run, but without starting gcovr, which takes longer than many a test suite. */
char *report_find_tools(void);

/* For `symtest init --ci`: writes the job for "github", "gitlab" or "slurm" below `root`, and tells
 * `stream` what to do next. A file that is there already is never changed. */
char *report_write_ci(const char *system, const char *root, FILE *stream);
