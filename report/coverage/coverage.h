/* Coverage, held in a form of our own so that it does not depend on gcovr's version. llvm-cov's
 * counts are read into the results' files (gcov.c), and one pass of gcovr draws them (gcovr.c). */
#pragma once

#include "report/report.h"

/* Each finds its item, or adds it with no hits. The pointer holds until the next of its kind. */
struct file_coverage *coverage_file(struct results *results, const char *path);
struct line_coverage *coverage_line(struct file_coverage *file, uint32_t number);
struct hits *coverage_branch(struct line_coverage *line, size_t index);
/* A function that is met at several lines keeps the first of them. */
struct function_coverage *coverage_function(struct file_coverage *file, const char *name,
                                            uint32_t line);

/* Null if there is none. */
struct file_coverage *coverage_find_file(const struct results *results, const char *path);
struct line_coverage *coverage_find_line(const struct file_coverage *file, uint32_t number);

/* What a source's digest is. It leaves out #line directives, where generators put the checkout's
 * path. */
uint64_t coverage_digest(const struct bytes *source);
/* The digest of the file as it lies below `root`, or 0 if it cannot be read. */
uint64_t coverage_digest_file(const char *root, const char *path);

/* Works out every tally and the new lines from the hits. */
void coverage_count(struct results *results);

/* Adds the hits of the suite and of the cases to the results' files. */
char *gcov_read(struct results *results, const struct coverage_data *data);

/* Replaces coverage/ in `out`. Lines and branches that gcovr leaves out, such as those marked
 * GCOVR_EXCL_LINE, are taken out of the results, which are then counted: all reports agree. */
char *gcovr_draw(struct results *results, const char *out);

/* Removes coverage/ from `out`, if gcovr drew it: a directory of the user's stays. */
char *gcovr_erase(const char *out);

/* Appends the first line that the tool prints for --version, or says that it cannot be run. */
char *gcov_check(struct bytes *found);
char *gcovr_check(struct bytes *found);
