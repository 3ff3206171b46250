/* Which functions of this process are library code. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Reads the notes and symbols of what has been loaded since the last time. */
void library_scan(void);

/* `callee` is a name hash or CALLEE_IS_*, and `target` the address if the call is indirect. */
bool library_has(uint64_t callee, const void *target);
