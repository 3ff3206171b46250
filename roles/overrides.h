/* The keys `test-code` and `library-code` of a project's symtest.ini. Each is a list of shell
 * patterns, with commas or spaces between them and double quotes around one that holds either. */
#pragma once

#include "protocol/module.h"

#include <stdbool.h>

struct overrides;

/* A missing or malformed file gives what could be read: `symtest` reports on it, not the build. */
struct overrides *overrides_read(const char *root);
void overrides_destroy(struct overrides *overrides);

/* A pattern matches a path, a directory above it, a file name or a function. A relative one starts
 * at the root, and may leave it: "../include". Of several that match, a function's wins over a
 * path's, and then the longest. `path` is absolute. The sources of symtest's own drivers always
 * match, as test code. */
bool overrides_match(const struct overrides *overrides, const char *path, const char *name,
                     const char *linkage_name, enum role *role);
