/* The line that shows the progress of a search. There is one at a time, and its timing follows
 * `seconds`, not the wall clock. */
#pragma once

#include <stdint.h>
#include <stdio.h>

struct progress {
  double seconds;
  double fraction; /* of the budget */
  uint64_t runs, new_directions, cases, findings;
};

/* Call it often: it redraws one line on a terminal, and elsewhere prints a line now and then. */
void report_progress(const struct progress *progress, FILE *stream);
void report_progress_end(FILE *stream);
