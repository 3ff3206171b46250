/* `symtest run`: discovers inputs, searches, triages, keeps cases and reports, in that order. */
#pragma once

#include "engine/cli/settings.h"

/* Returns the exit status. */
int command_run(const struct settings *settings);
