/* Finds where a variable is defined, which may be a header. Any thread may ask. */
#pragma once

#include "support/alloc.h"

#include <stdint.h>

/* The files that define a variable of this name, without its scopes, in the compilation unit that
 * has the code at this offset. */
strings_t variable_files(const char *module, uint64_t offset, const char *name);
