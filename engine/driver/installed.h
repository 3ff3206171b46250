/* Which files a project would install, without installing them. */
#pragma once

#include "support/alloc.h"

/* `build_files` are the paths below the build directory. The result has absolute paths: the files
 * that CMake's scripts copy, and those in Automake's *_HEADERS. */
strings_t installed_files(const char *build, const strings_t *build_files);
