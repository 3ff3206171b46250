/* What the models of scanf and of writing need from those of stdio's streams. */
#pragma once

#include "runtime/models/read_source.h"

#include <stdio.h>

/* -1 for a pipe. */
long stream_position(FILE *stream);

/* These two go around each read. Besides files, memory given to fmemopen has labels. The second
 * labels the stream's buffer, which the read may have refilled. */
struct read_source reading_begin(FILE *stream);
void reading_end(FILE *stream, const struct read_source *source);

/* Copies what lay ahead when the read began, with its labels and a terminator. False if the stream
 * has no labels. */
bool reading_text(const struct read_source *source, char *text, size_t room);
