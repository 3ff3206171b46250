/* An invocation is one start of a test program by the project's suite, with all that it takes to
 * start it again in the same way. */
#pragma once

#include "model/skip.h"
#include "support/bytes.h"

struct recorded_file {
  char *path;
  struct bytes content; /* when the program read it */
};

struct invocation {
  char *test; /* the name of the test that it is part of */
  char *program, *directory;
  strings_t arguments, environment;
  struct bytes standard_input;
  VEC(struct recorded_file) files;
  enum skip_reason skip_reason; /* why none of its inputs can be explored */
};

typedef VEC(struct invocation *) invocations_t;

void invocation_free(struct invocation *invocation);
