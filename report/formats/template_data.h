/* Turns results into the printable strings and lists that the templates index.html and summary.md
 * refer to by name. */
#pragma once

#include "model/results.h"

#include <jansson.h>

/* How much a report shows. What is left out is replaced by a count. */
struct template_limits {
  size_t findings; /* and as many fixed ones, differences and uncovered pieces */
  size_t files;
  size_t rows;        /* of failed tests, reasons for skipping, and blockers */
  size_t frames;      /* of a stack */
  size_t line_runs;   /* ranges such as "3-7" in a list of lines */
  size_t input_bytes; /* of a finding's input */
  size_t text_bytes;  /* of a test's output, or an error */
};

/* The caller releases it. */
json_t *template_data(const struct results *results, const struct template_limits *limits);
