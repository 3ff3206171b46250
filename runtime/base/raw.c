#include "runtime/base/raw.h"

#include <dirent.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/signalfd.h>

void raw_exit(int status) {
  for (;;)
    RAW(exit_group, status);
}

int raw_keep(int fd) {
  if (fd < 0) return fd;
  int kept = (int)RAW(fcntl, fd, F_DUPFD_CLOEXEC, FIRST_OWN_FD);
  RAW(close, fd);
  return kept;
}

int raw_child_signals(void) {
  uint64_t mask = UINT64_C(1) << (SIGCHLD - 1);
  return raw_keep((int)RAW(signalfd4, -1, &mask, sizeof mask, SFD_NONBLOCK | SFD_CLOEXEC));
}

uint64_t raw_nanoseconds(clockid_t clock) {
  struct timespec now = {0};
  RAW(clock_gettime, clock, &now);
  return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

void *raw_pages(size_t size) {
  void *pages =
      mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return pages == MAP_FAILED ? NULL : pages;
}

long raw_read_file(const char *path, char *buffer, size_t capacity) {
  int fd = raw_open(path, O_RDONLY);
  size_t size = 0;
  for (long got = 0; (got = RAW(read, fd, buffer + size, capacity - 1 - size)) > 0;)
    size += got;
  RAW(close, fd);
  buffer[size] = 0;
  return fd < 0 ? fd : (long)size;
}

void raw_copy(int from, int to) {
  off_t offset = 0;
  while (RAW(sendfile, to, from, &offset, 1 << 30) > 0)
    continue;
}

void raw_list(int directory, void (*visit)(int directory, const char *name, void *context),
              void *context) {
  _Alignas(struct dirent64) char block[512] = {0};
  for (long size = 0; (size = RAW(getdents64, directory, block, sizeof block)) > 0;) {
    for (long at = 0; at < size; at += ((struct dirent64 *)(block + at))->d_reclen) {
      const char *name = block + at + offsetof(struct dirent64, d_name);
      bool dots = name[0] == '.' && (!name[1] || (name[1] == '.' && !name[2]));
      if (!dots) visit(directory, name, context);
    }
  }
}

/* Byte by byte, since the string functions of a traced process are models. */
bool text_add(char *text, size_t capacity, const char *more) {
  volatile char *end = text;
  while (*end)
    end++;
  while (*more && end + 1 < text + capacity)
    *end++ = *more++;
  *end = 0;
  return !*more;
}

bool text_add_number(char *text, size_t capacity, uint64_t number) {
  char digits[21] = {0}, *first = digits + sizeof digits - 1;
  do
    *--first = (char)('0' + number % 10);
  while (number /= 10);
  return text_add(text, capacity, first);
}

uint64_t text_take_number(const char **text) {
  uint64_t number = 0;
  for (; **text >= '0' && **text <= '9'; ++*text)
    number = number * 10 + (uint64_t)(**text - '0');
  *text += **text != 0;
  return number;
}

struct fd_path fd_path(int fd) {
  struct fd_path path = {"/proc/self/fd/"};
  text_add_number(path.text, sizeof path.text, (uint64_t)fd);
  return path;
}
