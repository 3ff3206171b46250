/* The reaper is a small process that owns the scratch directory, and outlives us by a moment.
 * However we end, by SIGKILL too, it ends the commands that were running and removes the directory
 * and half-written files beside it. Test processes that we drive need no such help: each ends when
 * its socket closes. */
#pragma once

#include <sys/types.h>

struct reaper {
  pid_t pid;
  int socket;
};

/* Waits for an earlier run's reaper, and makes the directory afresh. Call it before any thread is
 * started. */
struct reaper reaper_start(const char *scratch);

/* Returns when the directory is gone. */
void reaper_finish(struct reaper reaper);
