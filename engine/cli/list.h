/* `symtest list`: what a run would explore and skip, and which code it takes for test code. */
#pragma once

#include "engine/cli/settings.h"

/* Returns the exit status. */
int command_list(const struct settings *settings);
