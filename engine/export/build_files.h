/* The files that all exported tests share, and those through which the project's CMake or Automake
 * build takes them up. */
#pragma once

#include "engine/export/plan.h"

/* `advice` receives how to adopt the tests. Returns null, or a message. */
char *export_build_files(struct export_plan *plan, struct bytes *advice);
