/* Reads from a source's text and its counts which statement keeps the tests from a line. It goes by
 * indentation, and knows no macros; where it finds nothing, it says nothing. */
#pragma once

#include "model/results.h"

struct source_lines {
  const struct file_coverage *coverage;
  struct bytes text;       /* with spaces for its comments */
  VEC(const char *) lines; /* none if the file is missing, or is another version */
};

struct source_lines source_lines_read(const char *root, const struct file_coverage *file);
void source_lines_free(struct source_lines *source);

/* The line with this number, from 1; or "". */
const char *source_line(const struct source_lines *source, uint32_t number);

struct guard {
  char *needs;          /* "`if (n > 9)` at line 12 to be true", or null */
  uint32_t first, last; /* the lines of that statement, if it is a branch */
};

/* For an unreached line in a function that is entered, and that starts at line `top`. */
struct guard guard_of(const struct source_lines *source, uint32_t top, uint32_t number);

/* Whether a line is behind another guard than `first`, though no line between them is reached: as
 * where the end of one block is followed by an `else`. Cases in a row count as one. */
bool guard_differs(const struct source_lines *source, uint32_t top, uint32_t first,
                   uint32_t number);
