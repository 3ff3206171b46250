/* A finding: one kind of fault at one place in the code under test. */
#pragma once

#include "support/bytes.h"

struct frame {
  char *function;
  char *file; /* null if unknown */
  uint32_t line;
};

enum finding_status { FINDING_CONFIRMED, FINDING_UNCONFIRMED, FINDING_SUPPRESSED };

struct finding {
  char id[9];
  enum finding_status status;
  char *kind;         /* "heap-buffer-overflow", "abort", "signed-integer-overflow", ... */
  char *message;      /* one line, such as the sanitizer's own */
  char *doubt;        /* why it is unconfirmed; otherwise null */
  struct frame place; /* the innermost frame in the code under test */
  VEC(struct frame) stack;
  size_t input;    /* an index into the inputs */
  char *case_path; /* relative to the output directory */
  char *replay;    /* the shell command that replays it */
  struct bytes before, after;
};

void finding_free(struct finding *finding);
