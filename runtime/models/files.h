/* The file that holds the input. Its length is symbolic, and reaches the program through the result
 * of each read, seek and stat. */
#pragma once

#include "runtime/models/model.h"

bool is_input_file(int descriptor);

/* How many bytes a read of `wanted` bytes at this offset gives. */
struct term bytes_read(size_t offset, struct term wanted);

/* A position or size that has this value now, and grows with the input. */
struct term position_from_end(long position);
