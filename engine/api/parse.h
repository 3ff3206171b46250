/* Reads public headers with libclang, and guesses from types and names how each function is to be
 * called. */
#pragma once

#include "engine/api/free_api.h"
#include "engine/api/request.h"
#include "engine/api/uncallable.h"

/* If the headers do not compile, returns null and sets `*error`, which the caller frees. A header
 * that an earlier one includes is not included again. Unreachable functions are marked. */
struct api *api_parse(const struct api_request *request, char **error);
