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
  char *test; /* CTest's name for the test that it is part of, or else its program's; ids hold it */
  char *harness_test; /* Automake's name for that test, or null */
  char *program, *directory;
  strings_t arguments, environment;
  const struct api *api; /* if the program is a driver of ours, what it calls; otherwise null */
  struct bytes standard_input;
  VEC(struct recorded_file) files;
  double seconds;               /* that its test took in the suite; 0 if that did not pass */
  uint64_t literal_sum;         /* of its literals' keys, if its last input is one of them; or 0 */
  uint64_t fingerprint;         /* equal in two runs if nothing that it uses has changed; or 0 */
  enum skip_reason skip_reason; /* why none of its inputs can be explored */
  char *skip_detail;            /* for that reason's words, or null */
};

typedef VEC(struct invocation *) invocations_t;

/* The name that reports give to its test. */
const char *invocation_test_shown(const struct invocation *invocation);

void invocation_free(struct invocation *invocation);
