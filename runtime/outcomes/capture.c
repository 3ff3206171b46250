#include "runtime/outcomes/capture.h"

#include "runtime/base/raw.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static struct {
  int file, saved[STDERR_FILENO + 1];
  long taken;
} capture;

void capture_begin(void) {
  capture.file = raw_keep((int)RAW(memfd_create, "capture", MFD_CLOEXEC));
  capture.taken = 0;
  for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
    capture.saved[fd] = (int)RAW(fcntl, fd, F_DUPFD_CLOEXEC, FIRST_OWN_FD);
    RAW(dup2, capture.file, fd);
  }
}

void capture_end(void) {
  for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
    RAW(dup2, capture.saved[fd], fd);
    RAW(close, capture.saved[fd]);
  }
  RAW(close, capture.file);
}

static void read_from(int fd, long offset, struct observed_value *value) {
  char piece[1024];
  value_start(value);
  for (long size = 0; (size = RAW(pread64, fd, piece, sizeof piece, offset)) > 0; offset += size)
    value_append(value, piece, size);
  value_finish(value);
}

void capture_skip(void) {
  fflush(NULL);
  capture.taken = RAW(lseek, capture.file, 0, SEEK_END);
}

bool capture_take(struct observed_value *value) {
  long start = capture.taken;
  capture_skip();
  if (capture.taken > start) read_from(capture.file, start, value);
  return capture.taken > start;
}

void capture_file(int fd, struct observed_value *value) { read_from(fd, 0, value); }
