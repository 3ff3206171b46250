/* `symtest export DIR`: writes the stored cases as tests that need nothing of ours. */
#pragma once

#include "engine/cli/settings.h"

/* Returns the exit status. */
int command_export(const struct settings *settings);
