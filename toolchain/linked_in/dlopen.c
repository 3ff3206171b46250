/* Replaces dlopen in a program's variant, so that it opens the same variant of a library that we
 * built. */
#include "protocol/base.h"
#include "protocol/variant_note.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Looks for a bare name where the loader would have looked for the code at `caller`; by default it
 * would now look where this library says. */
static bool search(const char *name, const void *caller, char path[PATH_MAX]) {
  Dl_info symbol;
  void *object = NULL;
  Dl_serinfo sizes;
  if (!dladdr1(caller, &symbol, &object, RTLD_DL_LINKMAP) ||
      dlinfo(object, RTLD_DI_SERINFOSIZE, &sizes) != 0)
    return false;
  Dl_serinfo *list = malloc(sizes.dls_size);
  if (!list) return false;
  *list = sizes;
  bool found = false;
  if (dlinfo(object, RTLD_DI_SERINFO, list) == 0) {
    const Dl_serpath *directories = list->dls_serpath;
    for (unsigned i = 0; !found && i < list->dls_cnt; i++)
      found = snprintf(path, PATH_MAX, "%s/%s", directories[i].dls_name, name) < PATH_MAX &&
              access(path, F_OK) == 0;
  }
  free(list);
  return found;
}

/* The library is opened by system call, or it would be recorded as one of the test's inputs. */
static bool find_variant(const char *library, char result[PATH_MAX]) {
  int fd = (int)syscall(SYS_openat, AT_FDCWD, library, VARIANT_NOTE_OPEN_FLAGS);
  if (fd < 0) return false;
  struct stat status;
  void *file = fstat(fd, &status) == 0 ? mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0)
                                       : MAP_FAILED;
  close(fd);
  if (file == MAP_FAILED) return false;
  struct variant_note own, note;
  const char *path = NULL;
  if (variant_note_of_program(&own) && variant_note_in_file(file, status.st_size, &note))
    path = variant_note_path(&note, own.variant);
  const char *base = getenv(BASE_VARIABLE);
  bool found = path && *path;
  if (found && !(base && snprintf(result, PATH_MAX, BASE_PROGRAM_FORMAT, base, path) < PATH_MAX &&
                 access(result, F_OK) == 0))
    found = snprintf(result, PATH_MAX, "%s", path) < PATH_MAX;
  munmap(file, status.st_size);
  return found;
}

void *dlopen(const char *name, int flags) {
  void *(*next)(const char *, int) = dlsym(RTLD_NEXT, "dlopen");
  char path[PATH_MAX], variant[PATH_MAX];
  if (name && *name && !strchr(name, '/') && search(name, __builtin_return_address(0), path))
    name = path;
  if (name && strchr(name, '/') && find_variant(name, variant)) {
    name = variant;
    flags &= ~RTLD_DEEPBIND; /* AddressSanitizer cannot work with it */
  }
  return next(name, flags);
}
