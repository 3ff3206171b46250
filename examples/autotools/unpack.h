/* Unpacks run-length data: a header of four bytes, then pairs of a digit and a byte to repeat.
 * After the header "RLE2", `*` and a digit repeat all that came before. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* False if the data is malformed or unpacks to too much. */
bool unpack(const char *data, size_t size, FILE *out);
