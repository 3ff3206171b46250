/* summary.md: the report in brief, for a pull request. Its layout is in
 * templates/summary.md. */
#pragma once

#include "model/results.h"

/* Appends the content of the file. Returns null or a message. */
char *markdown_render(const struct results *results, struct bytes *sink);
