/* Last touches to a draft, wherever it came from, that need to know the public functions. */
#pragma once

#include "engine/api/api.h"
#include "engine/export/draft/draft.h"

/* Flags that are passed as a number get their names. A draft that gives the library an allocator
 * ends by giving it the usual one back, and is named for that. */
void draft_polish(struct draft *draft, const struct api *api);

/* For a draft whose subject is this function. A negative length beside a null shows nothing, since
 * either would be refused. So the null becomes an array. */
void draft_isolate_length(struct draft *draft, const struct api_function *function);
