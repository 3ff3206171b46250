/* Reads .gcda files through the llvm-cov of the compiler that made them; GNU gcov would see nothing
 * in them. Only the code under test is kept. */
#pragma once

#include "model/results.h"

/* A function of test code in a file that is otherwise under test. */
struct excluded_function {
  char *file;     /* absolute */
  char *function; /* its linkage name */
};

/* gcov data of the coverage variant. Each directory was a GCOV_PREFIX, so below it a .gcda file has
 * its object's absolute path, and the .gcno file lies at that path itself. They are scratch
 * directories that the report may write to. Sources that the notes name by a relative path are
 * looked for from the root. */
struct coverage_data {
  const char *suite_directory; /* from the project's whole test suite; null if it has none */
  const char *cases_directory; /* from the cases alone; may be empty */
  strings_t files;             /* the code under test, by absolute path */
  VEC(struct excluded_function) excluded;
  /* From one start of each program that we add to the suite; may be null. It brings the code that
   * only they link into the totals, whether or not a case reaches it. */
  const char *added_directory;
  const char *failures_directory; /* from the cases that have a failure; may be null */
};

/* Adds the hits of the suite and of the cases to the results' files. Returns null or a message. */
char *gcov_read(struct results *results, const struct coverage_data *data);

/* Returns null, or that llvm-cov is missing. It does not start it. */
char *gcov_find(void);

/* Appends llvm-cov's version to `found`. Returns null, or why it cannot be run. */
char *gcov_check(struct bytes *found);
