/* index.html: the report for people, as one page with no script. Its layout is in
 * templates/index.html. */
#pragma once

#include "model/results.h"

/* Appends the content of the file. Returns null or a message. */
char *html_render(const struct results *results, struct bytes *sink);
