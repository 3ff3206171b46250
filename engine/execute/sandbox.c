#include "engine/execute/sandbox.h"

#include "engine/execute/seccomp.h"
#include "support/files.h"
#include "support/process.h"
#include "support/tuning.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The test processes' copies of the files that they write, and gcov's data for the cases. */
static const char *const scratch_folders[] = {"layers", "cases"};

char *sandbox_prepare(struct sandbox *sandbox, const char *scratch, struct run_limits limits,
                      struct site_tables sites, bool unconfined) {
  sandbox->limits = limits;
  sandbox->sites = sites;
  sandbox->setup.version = PROTOCOL_VERSION;
  snprintf(sandbox->setup.scratch, sizeof sandbox->setup.scratch, "%s", scratch);
  char *error = seccomp_filters_prepare(&sandbox->setup, unconfined);
  for (size_t i = 0; !error && i < COUNT_OF(scratch_folders); i++) {
    char *path = path_absolute(scratch, scratch_folders[i]);
    if (!directory_make(path))
      error = xformat("cannot make the directory %s: %s", path, strerror(errno));
    free(path);
  }
  return error;
}

char *sandbox_check_room(const char *scratch) {
  static const char block[1 << 14];
  char *path = path_absolute(scratch, "room"), *out = path_parent(scratch), *error = NULL;
  if (!file_write(path, block, sizeof block))
    error = xformat("cannot write in %s: %s. Make room there, or give another --out", out,
                    strerror(errno));
  unlink(path);
  free(path);
  free(out);
  return error;
}

bool sandbox_is_late(const struct sandbox *sandbox) {
  return clock_seconds() >= sandbox->limits.deadline;
}

double sandbox_timeout_s(const struct sandbox *sandbox, const struct invocation *invocation) {
  return fmax(sandbox->limits.test_timeout_s, ceil(RESTART_TIMEOUT_FACTOR * invocation->seconds));
}
