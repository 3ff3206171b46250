/* The installed templates, and the part of Mustache that they are written in:
 *
 *   {{name}}               the value's text, escaped; {{.}} is the item itself
 *   {{#name}}...{{/name}}  once for each item of a list, or once for any other value that is set
 *   {{?name}}...{{/name}}  once if the value is set
 *   {{^name}}...{{/name}}  once if it is not: missing, null, false, "" or an empty list
 *
 * A name is looked for in the enclosing items, from the inside out. A section's tag that has a line
 * to itself takes the newline with it. Only MARKUP_CODE leaves text as it is: there, each value
 * must already be escaped for the language that it goes into. */
#pragma once

#include "support/bytes.h"

#include <jansson.h>

enum markup { MARKUP_HTML, MARKUP_MARKDOWN, MARKUP_CODE };

/* Each returns null or a message. */
char *template_read(const char *name, struct bytes *text);
char *template_render(const char *name, enum markup markup, const json_t *view, struct bytes *sink);
