/* Sorts the lines that --diff found by what reaches them: the test suite, only new cases, or
 * nothing. Only lines of the code under test that hold code count. */
#pragma once

#include "model/results.h"

enum reached_by { BY_SUITE, BY_CASES, BY_NOBODY, REACHED_BY_COUNT };

extern const char *const reached_by_names[REACHED_BY_COUNT];

struct changed_file_lines {
  const struct file_coverage *coverage;
  line_numbers_t lines[REACHED_BY_COUNT];
};

struct changed_lines {
  VEC(struct changed_file_lines) files;
  size_t lines[REACHED_BY_COUNT];
};

struct changed_lines changed_lines_classify(const struct results *results);
/* "9 lines of code changed since main: the tests reach 4, new cases 3, nothing 2" */
char *changed_lines_describe(const struct changed_lines *changed_lines, const char *base);
void changed_lines_free(struct changed_lines *changed_lines);
