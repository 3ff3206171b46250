/* The time by which a thread's work must end, as a value of clock_seconds; usually INFINITY. A
 * pool's job has the deadline of the thread that submitted it. Once it has passed,
 * process_interrupted is true and process_run kills its program, so a step that heeds Ctrl-C heeds
 * this too. */
#pragma once

#include <stdbool.h>

/* Monotonic seconds. */
double clock_seconds(void);

double deadline_current(void);
/* Returns the one that it replaces. */
double deadline_set(double deadline);
bool deadline_passed(void);

/* So many seconds from now; or, if that is sooner, after this part of the time that is left. */
double deadline_after(double seconds, double part);
