/* A test program as the project's build knows it. */
#pragma once

#include "engine/export/refusal.h"
#include "support/alloc.h"

#include <jansson.h>

struct build_target {
  strings_t recipe; /* of its link */
  char *program;    /* relative to the build directory; for libtool, the wrapper */
  char *name;       /* in CMake or Automake */
};

/* `build` is the build directory. Returns why tests cannot refer to this program, if they cannot.
 */
struct refusal build_target_open(struct build_target *target, const char *build,
                                 const char *program);
void build_target_close(struct build_target *target);

/* Adds `target`, and the `makefile` directory, to a unit. */
void build_target_describe(const struct build_target *target, const char *build, json_t *unit);
