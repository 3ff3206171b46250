/* Anonymous memory that a run in place maps for itself, which can be undone by unmapping it. */
#pragma once

#include <stdbool.h>

/* Does an mmap, munmap or mprotect, and returns true; or false if it could not be undone. */
bool mappings_call(long number, const long arguments[static 5], long *result);

void mappings_undo(void);
