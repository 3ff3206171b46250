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
  /* The setting `public`. If a pattern matches the name of a function, then only those functions
   * count that a pattern names, or whose header it names. */
  strings_t patterns;
};

/* A header that does not compile is left out, and noted in the API's `left_out`. If none is left,
 * returns null and sets `*error`, which the caller frees. Unreachable functions are marked. */
struct api *api_parse(const struct api_request *request, char **error);

void api_free(struct api *api);

/* Marks as UNCALLABLE_NO_OBJECT each function that needs an object which no callable one makes.
 * Call it again after making other functions uncallable. */
void api_mark_unreachable(struct api *api);

/* Why the function is not called, as in "it is variadic". The caller frees it. */
char *uncallable_text(const struct api_function *function);
