/* System calls that bypass libc, errno, the sanitizers and the runtime's own traps, and a few file
 * operations built on them. All are safe in a signal handler. Failure is a negative errno value. */
#pragma once

#include "protocol/fork_server.h"
#include "runtime/arch/syscall.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>

static inline long raw_call(long number, const long arguments[static 5]) {
  return arch_syscall(number, arguments, OWN_CALL_MARK);
}

#define RAW_PADDED(number, a, b, c, d, e, ...)                                                     \
  raw_call(number, (long[]){(long)(a), (long)(b), (long)(c), (long)(d), (long)(e)})
#define RAW_NUMBERED(...) RAW_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0)
/* RAW(write, fd, bytes, size) */
#define RAW(...) RAW_NUMBERED(SYS_##__VA_ARGS__)

static inline int raw_open(const char *path, int flags) {
  return (int)RAW(openat, AT_FDCWD, path, flags | O_CLOEXEC, 0666);
}

_Noreturn void raw_exit(int status);

/* Moves a descriptor to FIRST_OWN_FD or above, and returns its new number. */
int raw_keep(int fd);

/* A descriptor from which SIGCHLD can be read, while it is blocked. */
int raw_child_signals(void);

uint64_t raw_nanoseconds(clockid_t clock);

/* Private zeroed pages, or null. */
void *raw_pages(size_t size);

/* Reads up to `capacity` - 1 bytes of a file, and terminates them. Returns how many. */
long raw_read_file(const char *path, char *buffer, size_t capacity);

/* Copies all of one file to another's position. */
void raw_copy(int from, int to);

/* Calls `visit` for each entry of an open directory but . and .. */
void raw_list(int directory, void (*visit)(int directory, const char *name, void *context),
              void *context);

/* Appends to a string of at most `capacity` bytes. False if it does not fit. */
bool text_add(char *text, size_t capacity, const char *more);
bool text_add_number(char *text, size_t capacity, uint64_t number);

/* Reads decimal digits, and steps past the character after them. */
uint64_t text_take_number(const char **text);

/* "/proc/self/fd/N" */
struct fd_path {
  char text[32];
} fd_path(int fd);
