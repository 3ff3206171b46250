/* Writes the files of the output directory. Each is replaced in one step, or left as it was. */
#pragma once

#include "support/bytes.h"

#include <jansson.h>

/* Returns null or a message. */
char *output_write(const char *out, const char *name, const struct bytes *content);
/* Appends the document and a newline, and releases it. `flags` are Jansson's. */
void output_append_json(struct bytes *sink, json_t *document, size_t flags);
/* The message for a failed write to `path`, with the cause from errno. */
char *output_failure(const char *path);
