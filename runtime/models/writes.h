/* Models of writing to files and pipes. Many tests put their text in a temporary file for the
 * library to read, so bytes that are written with labels are kept in a spool (read_source.h). */
#pragma once

#include <stdio.h>

/* These bytes have just been written to the stream. */
void stream_wrote(FILE *stream, const void *bytes, size_t size);
