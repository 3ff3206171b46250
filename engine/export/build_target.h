/* A test program as the project's build knows it. */
#pragma once

#include "engine/export/refusal.h"
#include "support/alloc.h"

#include <jansson.h>

struct build_target {
  strings_t recipe; /* of its link */
  char *program;    /* relative to the build directory; for libtool, the wrapper */
  char *name;       /* in CMake or Automake */
  char *directory;  /* in which it is built */
};

/* The CMake target that these words of a link, or this one object, belong to. Null in any other
 * build. */
char *build_target_cmake_name(const strings_t *words, const char *output);

/* The file that Automake knows in place of one that libtool made; otherwise the same path. */
char *build_target_libtool_file(const char *output);

/* `build` is the build directory. Returns why tests cannot refer to this program, if they cannot.
 */
struct refusal build_target_open(struct build_target *target, const char *build,
                                 const char *program);
/* The same for a target that is known only by one of its objects, such as a library. It has no
 * recipe and no program, and its name is empty if the object's path does not tell. */
struct refusal build_target_of_object(struct build_target *target, const char *directory,
                                      const char *object);
void build_target_close(struct build_target *target);

/* Adds `target`, `makefile` and `program` to a unit. */
void build_target_describe(const struct build_target *target, const char *build, json_t *unit);
