/* Where the parts of a project lie, so that a path is judged only by the names that the project
 * chose: not by those of the checkout or of the build directory.
 *
 * The root is the directory that was configured, and need not be the whole project. After
 * `cmake -S tests` or `cmake -S build/cmake`, the library lies above it. */
#pragma once

#include "protocol/module.h"

#include <stdbool.h>

/* All paths are absolute. */
struct layout {
  char *root;
  char *top;   /* holds the whole project: the root, or a directory above it */
  char *tests; /* the project's test directory, if the root is that or lies in it; otherwise null */
  char *build; /* holds only what the build made; null if there is no such directory */
};

/* `here` is the compiler's working directory. */
struct layout layout_find(const char *root, const char *here);
void layout_free(struct layout *layout);

/* The role that conventions give to a file. `implements` is as for role_outside_project. */
enum role layout_role(const struct layout *layout, const char *path, bool implements);

/* The part of `path` below `directory`, whichever of the two is spelled through a symbolic link.
 * Null if it lies outside, or `directory` is null; otherwise the caller frees it. */
char *layout_below(const char *directory, const char *path);
