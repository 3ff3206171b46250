/* Spells a function's flags by the names that its header has for them. */
#pragma once

#include "engine/api/api.h"
#include "engine/export/draft/draft.h"

/* "SORTED | INDENT(2)", for the caller to free; or null if none of the bits has a name. The draft
 * learns what to call a macro's argument. */
char *flags_text(const struct api *api, const struct api_function *function, uint64_t bits,
                 struct draft *draft);
