/* The scratch directory, and a small process that outlives us by a moment. However we end, by
 * SIGKILL too, it ends the commands that were running and removes the directory and half-written
 * files beside it. Test processes that we drive need no such help: each ends when its socket
 * closes. */
#pragma once

#include <sys/types.h>

struct janitor {
  pid_t pid;
  int socket;
};

/* Waits for an earlier run's janitor, and makes the directory afresh. Call it before any thread is
 * started. */
struct janitor janitor_start(const char *scratch);

/* Returns when the directory is gone. */
void janitor_finish(struct janitor janitor);
