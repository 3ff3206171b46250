/* Compiles and links one driver. What does not compile or link is left out of it. */
#pragma once

#include "engine/driver/flags.h"
#include "engine/driver/providers.h"
#include "support/pool.h"

struct driver_build {
  const struct built *built;
  struct api *api;
  const struct flags *flags;
  struct providers *providers; /* with those of the API chosen */
  const char *directory;       /* the driver's own, which is kept from run to run */
  struct pool *pool;
};

/* The program's path. Null if no function is left to call, or else with `*error` set to the cause
 * and the path of a log. The caller frees both. */
char *driver_build(const struct driver_build *build, char **error);
