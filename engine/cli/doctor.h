/* `symtest doctor`: checks each thing that a run needs of the machine, and says how to get it. */
#pragma once

#include "engine/cli/settings.h"

/* Returns the exit status. */
int command_doctor(const struct settings *settings);
