/* stdio's streams, as the models of other families need them. */
#pragma once

#include "runtime/models/files.h"

#include <stdio.h>

/* -1 for a pipe. */
long stream_position(FILE *stream);

/* These two go around each read. Besides files, memory given to fmemopen has labels. The second
 * labels the stream's buffer, which the read may have refilled. */
struct origin reading_begin(FILE *stream);
void reading_end(FILE *stream, const struct origin *origin);

/* Copies what lay ahead when the read began, with its labels and a terminator. False if the stream
 * has no labels. */
bool reading_text(const struct origin *origin, char *text, size_t room);

/* These bytes have just been written to the stream. */
void stream_wrote(FILE *stream, const void *bytes, size_t size);
