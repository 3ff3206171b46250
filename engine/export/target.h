/* A test program as the project's build knows it. */
#pragma once

#include "engine/workspace.h"

#include <jansson.h>

struct target {
  strings_t recipe; /* of its link */
  char *program;    /* relative to the build directory; for libtool, the wrapper */
  char *name;       /* in CMake or Automake */
};

/* Returns null, or why tests cannot refer to this program. */
char *target_open(struct target *target, const struct workspace *workspace, const char *program);
void target_close(struct target *target);

/* Adds `target`, and the `makefile` directory, to a unit. */
void target_describe(const struct target *target, const struct workspace *workspace, json_t *unit);

/* The way from one absolute path, a directory, to another. */
char *path_between(const char *from, const char *to);
