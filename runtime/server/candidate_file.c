#include "runtime/server/candidate_file.h"

#include "runtime/base/raw.h"
#include "runtime/server/connection.h"
#include "runtime/trace/tracer.h"

#include <sys/mman.h>

static int fd = -1;
static struct fd_path path;

void candidate_file_create(void) {
  fd = raw_keep((int)RAW(memfd_create, "input", MFD_CLOEXEC));
  path = fd_path(fd);
}

void candidate_file_write(const struct candidate *candidate) {
  RAW(pwrite64, fd, candidate->bytes, candidate->size, 0);
  RAW(ftruncate, fd, candidate->size);
  struct stat status = {0};
  if (connection_setup->traced && RAW(fstat, fd, &status) == 0)
    tracer_label_file(status.st_dev, status.st_ino);
}

int candidate_file_fd(void) { return fd; }
const char *candidate_file_path(void) { return path.text; }
