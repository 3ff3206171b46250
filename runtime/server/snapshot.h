/* The snapshot for runs in place: takes a process back to an earlier moment, by restoring the pages
 * that it has written since. Whatever else a run could change is either undone by undo.h or refused
 * by FILTER_IN_PLACE. */
#pragma once

#include <stdbool.h>

/* Call it soon after a fork, with one thread. False if the process is too big, or the kernel does
 * not say which pages have been written. */
bool snapshot_prepare(void);

/* Returns at once, and again after each snapshot_restore. */
__attribute__((returns_twice)) void snapshot_take(void);

/* May be called from a signal handler that blocks no signal. */
_Noreturn void snapshot_restore(void);
