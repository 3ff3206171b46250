/* Shows what a long command is doing. On a terminal that is one line, which is redrawn; in a log it
 * is a line now and then. A thread of its own keeps the seconds going, so a step that only waits
 * for another program need do nothing but name itself:
 *
 *   symtest: running the tests (12 s): 31 of 40
 *
 * There is one phase at a time. Any thread may call any of these, as often as it likes. */
#pragma once

#include "support/alloc.h"

#include <stdint.h>
#include <stdio.h>

struct progress_options {
  FILE *stream;
  double log_every_s; /* between two lines, where they cannot be redrawn */
  bool shows_times;   /* each phase leaves a line that says how long it took */
};

/* Until this is called, nothing is shown. */
void progress_open(struct progress_options options);

/* Starts a phase, such as "running the tests", in place of the last. The name is copied. `total` is
 * how many things it has to do, or 0 if that is not known. */
void progress_begin(const char *phase, uint64_t total);
/* So many more of them are done. */
void progress_advance(uint64_t count);
void progress_set(uint64_t done, uint64_t total);
/* Text to show in place of the counts, until the phase ends. */
void progress_note(const char *format, ...) PRINTF_LIKE(1, 2);

/* Ends the phase, if there is one, and clears its line. Call it before printing anything else. */
void progress_end(void);
/* The same, for a phase that only waited for the end of a job that ran for so many seconds. */
void progress_end_background(const char *name, double seconds);
