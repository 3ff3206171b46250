/* Small functions that a test may need, such as one that gives a stream with some content. */
#pragma once

#include "support/bytes.h"

/* That of templates/export/NAME.c.in. The caller frees it. */
char *helper_definition(const char *name);

/* Whether the bytes can be passed as a terminated text, with no size. */
bool bytes_are_text(const struct bytes *bytes);
