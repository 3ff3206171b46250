/* The process that the engine starts. It implements run_offer; see protocol/fork_server.h. */
#pragma once

#include "protocol/fork_server.h"

/* What the engine asked for; null in a process that the engine does not drive. */
extern const struct setup *walker_setup;

/* Reads the set-up from the engine's socket and confines the process. */
void walker_start(int socket);

/* Tells the engine that `operation` failed with this errno value, and exits. */
_Noreturn void walker_fail(const char *operation, int error);
