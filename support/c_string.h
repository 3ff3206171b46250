/* Spells any bytes as a string literal of C or C++. */
#pragma once

#include <stddef.h>

/* With its quotes, and in several pieces if it is long. The caller frees it. */
char *c_string_of(const void *bytes, size_t size);
