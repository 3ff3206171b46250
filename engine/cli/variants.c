#include "engine/cli/variants.h"

#include "protocol/deferred.h"
#include "support/files.h"
#include "support/process.h"
#include "support/root.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

static void build(char *store, unsigned jobs) {
  fputs("symtest: building the variants that it runs the tests in\n", stderr);
  char *program = path_installed("bin/" DEFERRED_PROGRAM), *count = xformat("%u", jobs);
  /* Only a command with a timeout is ended by an interrupt. */
  int status = process_run(
      &(struct command){(char *[]){program, "--jobs", count, store, NULL}, .timeout_ms = UINT_MAX});
  if (status == PROCESS_TIMED_OUT) die("interrupted while the variants were being built");
  if (status == PROCESS_NOT_STARTED) die("cannot run %s; reinstall symtest", program);
  if (status != 0) die("the variants in %s cannot be built", store);
  free(count);
  free(program);
}

void variants_update(unsigned jobs) {
  char *store = NULL;
  free(root_configured(&store));
  char *mark = store ? path_absolute(store, DEFERRED_MARK) : NULL;
  struct stat status;
  if (mark && lstat(mark, &status) == 0) build(store, jobs);
  setenv(DEFERRED_VARIABLE, DEFERRED_NEVER, 1);
  free(mark);
  free(store);
}
