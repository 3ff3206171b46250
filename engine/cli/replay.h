/* `symtest replay`: runs stored cases under the sanitizers, and changes nothing. */
#pragma once

#include "engine/cli/settings.h"

/* Returns the exit status. */
int command_replay(const struct settings *settings);
