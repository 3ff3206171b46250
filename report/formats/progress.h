/* What the line of support/progress.h says during a search. */
#pragma once

#include <stdint.h>

struct progress {
  double fraction; /* of the budget */
  uint64_t runs, new_directions, cases, findings;
};

void report_progress(const struct progress *progress);
