/* The snapshot for runs in place: takes a process back to an earlier moment, by restoring the pages
 * that it has written since. Whatever else a run could change is either undone by undo.h or refused
 * by FILTER_IN_PLACE. */
#pragma once

#include "runtime/base/extent.h"

#include <stdbool.h>
#include <stddef.h>

enum { SNAPSHOT_MAX_HOLES = 4 };

/* Call it soon after a fork, with one thread. False if the process is too big, or the kernel does
 * not say which pages have been written. The `holes` are whole pages that are not to be restored.
 */
bool snapshot_prepare(const struct extent *holes, size_t hole_count);

/* Returns at once, and again after each snapshot_restore. */
__attribute__((returns_twice)) void snapshot_take(void);

/* May be called from a signal handler that blocks no signal. */
_Noreturn void snapshot_restore(void);
