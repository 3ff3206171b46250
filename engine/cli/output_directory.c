#include "engine/cli/output_directory.h"

#include "support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

/* A run that has just been killed may take a moment to let go. */
static void lock(const struct output_directory *output) {
  enum { MAX_TRIES = 25, PAUSE_US = 20000 };
  for (int tries = 0; flock(output->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
       tries++) {
    if (tries == MAX_TRIES)
      die("another symtest is using %s; wait for it, or give this one its own --out", output->path);
    usleep(PAUSE_US);
  }
}

struct output_directory output_directory_open(const char *path) {
  if (!directory_make(path)) die("cannot make the directory %s: %s", path, strerror(errno));
  struct output_directory output = {.path = realpath(path, NULL),
                                    .lock = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  if (!output.path || output.lock < 0) die("cannot open %s: %s", path, strerror(errno));
  lock(&output);
  output.scratch = path_absolute(output.path, ".scratch");
  output.reaper = reaper_start(output.scratch);
  return output;
}

void output_directory_close(struct output_directory *output) {
  reaper_finish(output->reaper);
  close(output->lock);
  free(output->scratch);
  free(output->path);
}
