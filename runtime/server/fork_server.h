/* The fork server: starts runners for the engine's batches, and ends those that pass a limit. It
 * never runs changed input itself, so it outlives whatever a run does. */
#pragma once

#include "protocol/fork_server.h"
#include "runtime/base/input.h"

/* Serves until the engine closes the socket, and then exits. Returns only in a runner. */
const struct candidate *fork_server_serve(int fds[SERVE_DESCRIPTORS], struct input_shape shape);
