/* The subcommands. Each returns the exit status. */
#pragma once

#include "engine/settings/settings.h"
#include "model/results.h"

int command_run(const struct settings *settings);
int command_list(const struct settings *settings);
int command_replay(const struct settings *settings);
int command_export(const struct settings *settings);
int command_merge(const struct settings *settings);
int command_doctor(const struct settings *settings);
