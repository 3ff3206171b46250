/* Which functions cannot be called for want of an object, and the words for each reason. */
#pragma once

#include "engine/api/api.h"

/* Marks as UNCALLABLE_NO_OBJECT each function that needs an object which no callable one makes.
 * Call it again after making other functions uncallable. */
void api_mark_unreachable(struct api *api);

/* Why the function is not called, as in "it is variadic". The caller frees it. */
char *uncallable_text(const struct api_function *function);
