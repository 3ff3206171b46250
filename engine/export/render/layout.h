/* Lays a generated source out as the project does its own: by its .clang-format if it has one, and
 * otherwise with the original test's indentation and in lines of a usual length. */
#pragma once

#include "support/bytes.h"

struct layout_request {
  const char *root;
  const char *path;     /* that the source is to have */
  const char *original; /* the path of a test source, or null */
};

/* Returns null; or a warning, having done what it can without clang-format. */
char *layout_apply(const struct layout_request *request, struct bytes *text);
