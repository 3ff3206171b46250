/* The subcommands. Each returns the exit status. */
#pragma once

#include "engine/settings/settings.h"

enum exit_status {
  EXIT_CLEAN,
  EXIT_FINDING,    /* a confirmed finding, or a gate that failed */
  EXIT_BROKEN,     /* wrong usage, a broken set-up, nothing to explore, or no coverage data */
  EXIT_TEST_FAILED /* no finding, but a test failed before anything was changed */
};

int command_run(const struct settings *settings);
int command_list(const struct settings *settings);
int command_replay(const struct settings *settings);
int command_export(const struct settings *settings);
int command_merge(const struct settings *settings);
int command_doctor(const struct settings *settings);
