/* Lists the library's short string literals. Many are the keywords and names that it looks for in
 * its input, by a hash or a length that tracing does not see through. */
#pragma once

#include "pass/coverage/sites.h"

/* Adds a SITE_WORD for each. */
void words_list(struct sites *sites);
