/* Follows the calls from test code into the library: logs them, and ends the run when a rule of
 * protocol/calls.h says so. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

void calls_begin_run(void);

/* Whether this thread is in a call from test code into the library, at any depth. */
bool calls_under_way(void);

/* Control is in test code above `frame`, so a call that was made at or below it has been unwound.
 */
void calls_unwind(uintptr_t frame);
