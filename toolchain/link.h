/* Links a program or shared library, in each variant. */
#pragma once

#include "toolchain/clang.h"

/* Whether the call compiles a source for us, or names a file that we compiled. */
bool link_is_ours(const struct compiler_call *call);

/* Returns the exit status of the project's own link. A variant that cannot be built draws a warning
 * and leaves a log, but does not fail the build. */
int link_all(const struct compiler_call *call, const char *output);
