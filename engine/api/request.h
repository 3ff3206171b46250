/* Which headers to parse, and how. */
#pragma once

#include "support/alloc.h"

/* The request owns nothing. */
struct api_request {
  strings_t headers;     /* absolute paths, in the order in which to include them */
  strings_t flags;       /* such as -I, -D and -std; no source, -c or -o */
  const char *directory; /* that relative paths in the flags start from; may be null */
  const char *clang;     /* the compiler's path, from which it finds the system's headers */
  bool is_cxx;
  strings_t patterns; /* if there are any, only functions whose names they match count */
};
