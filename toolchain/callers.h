/* What the processes above the wrapper tell about the build that it is a part of. */
#pragma once

#include "support/bytes.h"

/* The path of ccache or sccache, if that is our parent; or null. The caller frees it. */
char *callers_cache(void);

/* Our parent's arguments, each followed by a zero byte. */
struct bytes callers_command(void);

/* Whether a make or a ninja above us was asked for the target `symtest`. CMake gives a compiler no
 * other way to know. A wrong answer costs only time. */
bool callers_want_symtest(void);
