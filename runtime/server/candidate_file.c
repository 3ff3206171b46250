#include "runtime/server/candidate_file.h"

#include "runtime/base/raw.h"
#include "runtime/server/connection.h"
#include "runtime/trace/tracer.h"

#include <sys/mman.h>

static int fd = -1, reader = -1;
static struct fd_path path;

void candidate_file_create(void) {
  fd = raw_keep((int)RAW(memfd_create, "input", MFD_CLOEXEC));
  path = fd_path(fd);
}

void candidate_file_write(const struct candidate *candidate) {
  RAW(pwrite64, fd, candidate->bytes, candidate->size, 0);
  if (RAW(lseek, fd, 0, SEEK_END) != (long)candidate->size) RAW(ftruncate, fd, candidate->size);
  struct stat status = {0};
  if (connection_setup->traced && RAW(fstat, fd, &status) == 0)
    tracer_label_file(status.st_dev, status.st_ino);
}

void candidate_file_keep_reader(void) { reader = raw_keep(raw_open(path.text, O_RDONLY)); }

int candidate_file_open(const char *wanted, long flags) {
  if (wanted != path.text || reader < 0 || (flags & ~(O_CLOEXEC | O_NOCTTY)) != O_RDONLY) return -1;
  int taken = reader;
  reader = -1; /* until the snapshot is restored, since another opening has its own position */
  RAW(lseek, taken, 0, SEEK_SET);
  return (int)RAW(fcntl, taken, flags & O_CLOEXEC ? F_DUPFD_CLOEXEC : F_DUPFD, 0);
}

int candidate_file_fd(void) { return fd; }
const char *candidate_file_path(void) { return path.text; }
