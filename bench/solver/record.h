/* Traces a program on each file of a corpus. */
#pragma once

#include "bench/solver/workload.h"

struct recorder {
  char *program;       /* takes the file as its argument */
  const char *preload; /* the libc models and the tests' trace driver */
  const char *trace;   /* a scratch file */
};

void record_corpus(struct workload *workload, const struct recorder *recorder,
                   const char *directory);
