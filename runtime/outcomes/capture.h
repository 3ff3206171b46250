/* Collects what a run writes to standard output and standard error, in one file in memory. */
#pragma once

#include "runtime/outcomes/values.h"

#include <stdbool.h>

void capture_begin(void);
/* Gives the two descriptors back, since the next run in place may not capture. */
void capture_end(void);

/* Flushes every stream, and passes over what has been written so far. */
void capture_skip(void);
/* The same, but makes that the value. False if there is nothing. */
bool capture_take(struct observed_value *value);

/* Makes the whole of another file the value. */
void capture_file(int fd, struct observed_value *value);
