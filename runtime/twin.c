/* Re-executes a program as its twin. This runs before the program, so it allocates nothing. */
#include "runtime/twin.h"

#include "common/twin.h"

#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { STATUS_NO_TWIN = 125 };

/* The loader lists the program first. Returns 1 if it has the note, and otherwise -1. */
static int search_program(struct dl_phdr_info *program, size_t size, void *note) {
  (void)size;
  return twin_note_in_memory(program, note) ? 1 : -1;
}

static bool read_note(struct twin_note *note) { return dl_iterate_phdr(search_program, note) > 0; }

static const char *wanted_flavour(char **environment) {
  static const char prefix[] = "SYMSAN_TWIN=";
  for (; environment && *environment; environment++)
    if (strncmp(*environment, prefix, sizeof prefix - 1) == 0)
      return *environment + sizeof prefix - 1;
  return "";
}

void twin_become(char **argv, char **environment) {
  const char *wanted = wanted_flavour(environment);
  struct twin_note note;
  if (!*wanted || !read_note(&note) || strcmp(wanted, note.flavour) == 0) return;
  const char *path = twin_note_path(&note, wanted);
  if (path) {
    syscall(SYS_execve, path, argv, environment);
    dprintf(STDERR_FILENO,
            "symsan: %s: cannot run its %s twin %s: %s; link the program again, and if that does "
            "not help see %s" TWIN_LOG_SUFFIX "\n",
            argv[0], wanted, path, strerror(errno), path);
  } else {
    dprintf(STDERR_FILENO, "symsan: SYMSAN_TWIN is '%s'; use explored, checked or counted\n",
            wanted);
  }
  _exit(STATUS_NO_TWIN);
}

const char *twin_project_root(void) {
  struct twin_note note;
  return read_note(&note) ? note.root : NULL;
}
