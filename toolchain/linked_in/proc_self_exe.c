/* Makes /proc/self/exe in a program's variant name the project's own output. The variant itself is
 * in .symsan/, where a program that looks for data beside itself would not find it. */
#include "protocol/variant_note.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

/* Null unless `path` asks for the program, and we linked that. */
static const char *own_output(const char *path) {
  struct variant_note note;
  bool known = path && strcmp(path, "/proc/self/exe") == 0 && variant_note_of_program(&note);
  return known ? note.output : NULL;
}

ssize_t readlink(const char *path, char *target, size_t capacity) {
  ssize_t (*next)(const char *, char *, size_t) = dlsym(RTLD_NEXT, "readlink");
  const char *output = own_output(path);
  if (!output) return next(path, target, capacity);
  size_t size = strnlen(output, capacity);
  memcpy(target, output, size);
  return (ssize_t)size;
}

char *realpath(const char *path, char *resolved) {
  char *(*next)(const char *, char *) = dlvsym(RTLD_NEXT, "realpath", "GLIBC_2.3");
  const char *output = own_output(path);
  return next(output ? output : path, resolved);
}
