/* What runs need of the sanitizers. Without them, each of these does nothing. */
#pragma once

#include <stdint.h>

/* In a new runner: sends reports to this descriptor. */
void sanitizers_begin_run(int report_fd);

/* Clears the stack below the caller, where dead pointers would hide leaks. */
void sanitizers_forget_frames(void);

/* Reports leaks; see batch.usual_growth. Returns how much the heap grew, or 0 if it did not look.
 */
int64_t sanitizers_find_leaks(int64_t usual_growth);
