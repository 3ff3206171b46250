/* This runs before the program does, so it allocates nothing. */
#include "runtime/base/variant.h"

#include "protocol/base.h"
#include "protocol/deferred.h"
#include "protocol/variant_note.h"
#include "runtime/base/raw.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
  STATUS_NO_VARIANT = 125,
  VARIANT_DEPTH = 4, /* of STORE/twins/HASH/KEY-HASH/NAME below the store */
};

/* `prefix` is a variable's name and "=". */
static const char *value_in(char **environment, const char *prefix) {
  for (; environment && *environment; environment++)
    if (strncmp(*environment, prefix, strlen(prefix)) == 0) return *environment + strlen(prefix);
  return "";
}

void variant_await(const char *path, char **environment) {
  char store[PATH_MAX], mark[PATH_MAX + sizeof DEFERRED_MARK];
  snprintf(store, sizeof store, "%s", path);
  for (int depth = 0; depth < VARIANT_DEPTH; depth++) {
    char *slash = strrchr(store, '/');
    if (!slash) return;
    *slash = 0;
  }
  snprintf(mark, sizeof mark, "%s/" DEFERRED_MARK, store);
  if (RAW(access, mark, X_OK) != 0) return;
  char *argv[] = {DEFERRED_PROGRAM, "--quiet", store, NULL};
  long child = RAW(fork);
  if (child == 0) {
    RAW(execve, mark, argv, environment);
    RAW(exit, STATUS_NO_VARIANT);
  }
  while (child > 0 && RAW(wait4, child, NULL, 0, NULL) == -EINTR)
    continue;
}

void variant_switch(char **argv, char **environment) {
  const char *wanted = value_in(environment, "SYMSAN_TWIN=");
  struct variant_note note;
  if (!*wanted || !variant_note_of_program(&note) || strcmp(wanted, note.variant) == 0) return;
  enum variant variant = 0;
  while (variant < VARIANT_COUNT && strcmp(wanted, variant_key(variant)) != 0)
    variant++;
  if (variant < VARIANT_COUNT) {
    const char *path = note.paths[variant], *base = value_in(environment, BASE_VARIABLE "=");
    variant_await(path, environment);
    char base_path[2 * PATH_MAX];
    snprintf(base_path, sizeof base_path, BASE_PROGRAM_FORMAT, base, path);
    if (*base && syscall(SYS_access, base_path, F_OK) == 0) path = base_path;
    syscall(SYS_execve, path, argv, environment);
    dprintf(STDERR_FILENO,
            "symsan: %s: cannot run its %s variant %s: %s; link the program again, and if that "
            "does not help see %s" VARIANT_LOG_SUFFIX "\n",
            argv[0], variant_name(variant), path, strerror(errno), path);
  } else {
    dprintf(STDERR_FILENO,
            "symsan: SYMSAN_TWIN is '%s'; use explored, checked or counted, for the instrumented, "
            "sanitizer or coverage variant\n",
            wanted);
  }
  _exit(STATUS_NO_VARIANT);
}

const char *variant_project_root(void) {
  struct variant_note note;
  return variant_note_of_program(&note) ? note.root : NULL;
}
