/* Who reaches the lines that --diff found. Only lines of the code under test that hold code count.
 */
#pragma once

#include "model/results.h"

enum reacher { BY_SUITE, BY_CASES, BY_NOBODY, REACHER_COUNT };

extern const char *const reacher_names[REACHER_COUNT];

struct file_reach {
  const struct file_coverage *coverage;
  line_numbers_t lines[REACHER_COUNT];
};

struct reach {
  VEC(struct file_reach) files;
  size_t lines[REACHER_COUNT];
};

struct reach changes_reach(const struct results *results);
/* "9 lines of code changed since main: the tests reach 4, new cases 3, nothing 2" */
char *reach_describe(const struct reach *reach, const char *base);
void reach_free(struct reach *reach);
