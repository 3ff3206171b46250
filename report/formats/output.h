/* The files of the output directory. Each is replaced in one step, or left as it was. Functions
 * return null or a message, as in report.h. */
#pragma once

#include "report/report.h"

#include <jansson.h>

char *output_write(const char *out, const char *name, const struct bytes *content);
/* Appends the document and a newline, and releases it. `flags` are Jansson's. */
void output_append_json(struct bytes *sink, json_t *document, size_t flags);
/* The message for a failure, in errno, to write there. */
char *output_failure(const char *path);

/* Each appends the content of one file. */
char *summary_render(const struct results *results, struct bytes *sink);
char *junit_render(const struct results *results, struct bytes *sink);
char *sarif_render(const struct results *results, struct bytes *sink);
char *page_render(const struct results *results, struct bytes *sink);
char *markdown_render(const struct results *results, struct bytes *sink);
