/* Which functions of this process are library code. */
#pragma once

#include "protocol/traits.h"

#include <stdbool.h>
#include <stdint.h>

/* Reads the notes and symbols of what has been loaded since the last time. */
void library_scan(void);

/* Reads only the notes, which is much quicker. */
void library_scan_names(void);

/* `callee` is a name hash or CALLEE_IS_*, and `target` the address if the call is indirect. */
bool library_has(uint64_t callee, const void *target);

/* For an address for which that was true, the low half of the function's name hash; or 0. */
uint32_t library_callee_at(const void *address);

/* The subject is a name hash, or the address of a function for which library_has was true. */
bool library_has_trait(uint64_t subject, enum trait trait);

/* Whether the notes hold this trait_key. */
bool library_has_key(uint64_t key);
