/* Builds the drivers of an unedited project: one for its C headers, and one for its C++ headers.
 * protocol/sequence.h says what a driver is. They are built in the store, and kept there. */
#pragma once

#include "engine/api/api.h"
#include "engine/debuginfo/sites.h"
#include "model/invocation.h"
#include "support/pool.h"

struct driver_options {
  const char *root, *build;
  const char *output;        /* the output directory. Each has drivers of its own */
  const strings_t *patterns; /* the setting `public` */
  const invocations_t *tests;
  bool has_tests;
  const struct sites *sites; /* of those tests' programs */
  struct pool *pool;
};

/* A file of the project's build that a driver is linked with. */
struct driver_part {
  char *path; /* a library or an object; null if the source had to be compiled again */
  /* Those of the compilation that made it, or a member of it. Null if that is not known. */
  char *source, *output;
};

/* What another program needs, to make the calls that a driver makes. */
struct driver_needs {
  strings_t definitions; /* of macros that no compilation of the project's has */
  VEC(struct driver_part) parts;
  strings_t externals; /* other libraries, and options for the link */
};

struct built_driver {
  const char *test; /* the name that its cases are stored under */
  struct api *api;
  char *program; /* null if nothing can be called, or it could not be built */
  struct driver_needs needs;
};

struct drivers {
  VEC(struct built_driver) list;
  VEC(strings_t) fuzz_targets; /* the commands of those that no test runs */
  strings_t warnings;
};

/* Builds nothing for a project that has compiled tests and run none, whose set-up is at fault. */
struct drivers drivers_build(const struct driver_options *options);
void drivers_free(struct drivers *drivers);
