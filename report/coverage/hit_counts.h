/* Builds up the results' hit counts by file, line, branch and function. They are held in a form of
 * our own so that nothing depends on gcovr's version: gcov.h reads them in, and gcovr.h writes the
 * coverage reports from them. */
#pragma once

#include "model/results.h"

/* Each finds its item, or adds it with no hits. The pointer is valid until another item is added
 * to the same list. */
struct file_coverage *coverage_file(struct results *results, const char *path);
struct line_coverage *coverage_line(struct file_coverage *file, uint32_t number);
struct hits *coverage_branch(struct line_coverage *line, size_t index);
/* A function that is met at several lines keeps the first of them. */
struct function_coverage *coverage_function(struct file_coverage *file, const char *name,
                                            uint32_t line);

/* A hash that tells versions of a source file apart. It leaves out #line directives, where
 * generators put the checkout's path. */
uint64_t coverage_digest(const struct bytes *source);
/* The digest of the file as it lies below `root`, or 0 if it cannot be read. */
uint64_t coverage_digest_file(const char *root, const char *path);

/* Works out every tally and the new lines from the hits. */
void coverage_count(struct results *results);
