/* `symtest merge`: joins other runs' output directories into this one's. It needs no build. */
#pragma once

#include "engine/cli/settings.h"

/* Returns the exit status. */
int command_merge(const struct settings *settings);
