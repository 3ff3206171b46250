/* Spells any bytes as a string literal of C or C++, and reads such a literal. */
#pragma once

#include "support/bytes.h"

/* With its quotes, and in several pieces if it is long. The caller frees it. */
char *c_string_of(const void *bytes, size_t size);

/* Appends the bytes that the body of a literal stands for, up to its closing quote or the end. */
void c_string_decode(struct bytes *sink, const char *escaped);
