/* Reads public headers with libclang, and guesses from types and names how each function is to be
 * called. */
#pragma once

#include "engine/api/api.h"

/* The request owns nothing. */
struct api_request {
  strings_t headers;     /* absolute paths, in the order in which to include them */
  strings_t flags;       /* such as -I, -D and -std; no source, -c or -o */
  const char *directory; /* that relative paths in the flags start from; may be null */
  const char *clang;     /* the compiler's path, from which it finds the system's headers */
  bool is_cxx;
  strings_t patterns; /* if there are any, only functions whose names they match count */
};

/* If the headers do not compile, returns null and sets `*error`, which the caller frees. A header
 * that an earlier one includes is not included again. Unreachable functions are marked. */
struct api *api_parse(const struct api_request *request, char **error);

void api_free(struct api *api);
/* Frees what the function owns, for taking it out of the API. */
void api_function_free(struct api_function *function);

/* Marks as UNCALLABLE_NO_OBJECT each function that needs an object which no callable one makes.
 * Call it again after making other functions uncallable. */
void api_mark_unreachable(struct api *api);

/* Why the function is not called, as in "it is variadic". The caller frees it. */
char *uncallable_text(const struct api_function *function);
