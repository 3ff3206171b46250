/* `symtest suppress`: adds findings of the last run to the project's symtest.ini. */
#pragma once

#include "engine/cli/settings.h"

int command_suppress(const struct settings *settings);
