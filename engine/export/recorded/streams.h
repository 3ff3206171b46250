/* Gives a draft files of its own in place of the test's: one that holds the input, and others to
 * write to. The statements that make one are added before the expression is returned. */
#pragma once

#include "engine/export/recorded/writer.h"

/* For an argument of a call that starts at the memory's present moment. Null unless it is the path
 * of the input, or a `FILE *` that the input is read from or that is written to. */
const char *stream_of_argument(struct writer *writer, size_t call, size_t index);

/* Null unless this text is the input's path. Otherwise the path of a copy, as a literal. */
const char *stream_of_path(struct writer *writer, const char *text);

bool stream_is_input_path(const struct writer *writer, const char *text);

bool type_is_stdio_file(const struct type *type);
