/* An input that the test has reached, and the candidate that takes its place in a run. */
#pragma once

#include "protocol/input.h"

#include <stdbool.h>
#include <stddef.h>

struct reached_input {
  struct input_shape shape;
  uint64_t key; /* the same in every variant, and after edits elsewhere */
  const void *bytes;
  size_t size;
  const char *file; /* the source file of a literal or constant; the path of a file */
  uint32_t line;
  const char *function; /* the linkage name of the test function that uses it, or "" */
  const char *refusal;  /* why it must not be changed, for the list of skipped inputs; or null */
  bool is_no_input;     /* the refusal says why it is none, as with a length */
};

struct candidate {
  const uint8_t *bytes; /* valid throughout the run; followed by 8 zero bytes */
  size_t size;          /* within what the input's shape allows */
};
