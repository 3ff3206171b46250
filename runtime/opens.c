/* Interposes the open and fopen families, to record the files that a test reads. If the kernel has
 * no seccomp to trap system calls with, this is also where a candidate replaces a file. */
#undef _FORTIFY_SOURCE
#include "runtime/base/export.h"
#include "runtime/record.h"
#include "runtime/server/trap.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* The next definition of a function of libc. */
#define NEXT(name)                                                                                 \
  ({                                                                                               \
    static __typeof__(name) *next;                                                                 \
    if (!next) next = (__typeof__(name) *)dlsym(RTLD_NEXT, #name);                                 \
    next;                                                                                          \
  })

/* On x86-64 the large-file names are the same functions. */
#define ALSO_NAMED(name, other) EXPORTED __typeof__(name)(other) __attribute__((alias(#name)))

static int open_file(int directory, const char *path, int flags, mode_t mode) {
  int fd = NEXT(openat)(directory, trap_path_to_open(directory, path, flags), flags, mode);
  record_open(fd, flags);
  return fd;
}

static mode_t mode_of(int flags, va_list rest) {
  return flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
}

EXPORTED int openat(int directory, const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  mode_t mode = mode_of(flags, rest);
  va_end(rest);
  return open_file(directory, path, flags, mode);
}
ALSO_NAMED(openat, openat64);

EXPORTED int open(const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  mode_t mode = mode_of(flags, rest);
  va_end(rest);
  return open_file(AT_FDCWD, path, flags, mode);
}
ALSO_NAMED(open, open64);

EXPORTED int __open_2(const char *path, int flags) { return open_file(AT_FDCWD, path, flags, 0); }
ALSO_NAMED(__open_2, __open64_2);

EXPORTED int __openat_2(int directory, const char *path, int flags) {
  return open_file(directory, path, flags, 0);
}
ALSO_NAMED(__openat_2, __openat64_2);

static int flags_of(const char *mode) {
  if (*mode == 'r') return strchr(mode, '+') ? O_RDWR : O_RDONLY;
  return O_WRONLY | O_CREAT | (*mode == 'w' ? O_TRUNC : 0);
}

static FILE *recorded(FILE *stream, const char *mode) {
  if (stream) record_open(fileno(stream), flags_of(mode));
  return stream;
}

EXPORTED FILE *fopen(const char *path, const char *mode) {
  return recorded(NEXT(fopen)(trap_path_to_open(AT_FDCWD, path, flags_of(mode)), mode), mode);
}
ALSO_NAMED(fopen, fopen64);

EXPORTED FILE *freopen(const char *path, const char *mode, FILE *stream) {
  return recorded(NEXT(freopen)(trap_path_to_open(AT_FDCWD, path, flags_of(mode)), mode, stream),
                  mode);
}
ALSO_NAMED(freopen, freopen64);
