/* Compiles the seccomp filters that the runtime installs, and finds out what the kernel offers. */
#pragma once

#include "protocol/fork_server.h"

/* The kernel's version of Landlock, or 0 if it has none or we may not use it. */
int landlock_version(void);

/* Fills in the set-up's filters and `landlock`. Returns null, or a message if the kernel lacks
 * either and `unconfined` is not set. */
char *seccomp_filters_prepare(struct setup *setup, bool unconfined);
