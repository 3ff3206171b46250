/* What a mistyped name may have meant. */
#pragma once

#include <stddef.h>

/* " Did you mean NAME?" for the nearest of the names, or "" if none is near. The caller frees it.
 */
char *suggest_name(const char *wrong, const char *prefix, const char *const *names, size_t count);
