/* Writes the source of a driver. It includes only the public headers and the system's, and is to be
 * compiled with the headers' flags and -w, as C++ if the API is. */
#pragma once

#include "engine/api/api.h"

/* It has a thunk for each callable function. */
struct bytes driver_source(const struct api *api);

/* Marks as UNCALLABLE_DOES_NOT_COMPILE each function whose thunk the compiler or the linker
 * complains of, and then the unreachable ones. Returns how many thunks were named, so that 0 means
 * that another try is futile. Compile with -ferror-limit=0 to learn of all at once. */
size_t api_drop_failed_thunks(struct api *api, const char *compiler_output);
