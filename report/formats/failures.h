/* What the reports say of failures: the library's policy, and the coverage that needs one. */
#pragma once

#include "model/results.h"

struct failure_coverage {
  uint64_t branches;
  line_numbers_t lines; /* that need a failure, or have a branch that does; the caller frees them */
};

struct failure_coverage failure_coverage_of(const struct file_coverage *file);

/* "when an allocation fails, the library returns an error (41 of 42 calls); 310 runs, ...", or null
 * if nothing was made to fail. The caller frees it. */
char *describe_failures(const struct results *results);
