/* Means to read what tests and their harnesses print. */
#pragma once

#include "model/results.h"

#include <regex.h>

/* The lines of some output, without colours and line ends. */
struct output_lines {
  char **items;
  size_t count, capacity;
  char *text; /* holds them */
};

struct output_lines output_lines_split(const char *output);
/* The lines from `first` up to `end`, as text. The caller frees it. */
char *output_lines_join(const struct output_lines *lines, size_t first, size_t end);
void output_lines_free(struct output_lines *lines);

/* An extended regular expression, and the groups of its last match. */
struct pattern {
  regex_t compiled;
  regmatch_t groups[4];
  const char *line;
};

struct pattern pattern_compile(const char *expression);
bool pattern_match(struct pattern *pattern, const char *line);
/* "" and 0 for a group that took no part. The caller frees the text. */
char *pattern_text(const struct pattern *pattern, size_t group);
size_t pattern_number(const struct pattern *pattern, size_t group);
void pattern_free(struct pattern *pattern);

/* Frees the tests, and leaves the list empty. */
void test_results_clear(test_results_t *tests);
