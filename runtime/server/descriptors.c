#include "runtime/server/descriptors.h"

#include "runtime/base/raw.h"
#include "runtime/server/memory_files.h"
#include "runtime/server/overlay.h"

#include <sys/mman.h>
#include <unistd.h>

enum { MAX_KEPT = 64 };

static struct kept {
  int fd, master; /* the master is never handed to the test if it is writable */
  int flags, close_on_exec;
  off_t position;
  char name[512]; /* of a writable file that can be found by it; otherwise empty */
} kept[MAX_KEPT];
static int kept_count;
static bool frozen;

static bool is_writable(const struct kept *file) { return (file->flags & O_ACCMODE) != O_RDONLY; }

static int copy_in_memory(int fd) {
  int copy = (int)RAW(memfd_create, "copy", MFD_CLOEXEC);
  raw_copy(fd, copy);
  return copy;
}

static void note_name(struct kept *file) {
  char path[PATH_MAX] = "";
  RAW(readlink, fd_path(file->fd).text, path, sizeof path - 1);
  const char *name = overlay_outside_name(path);
  if (name == path || !text_add(file->name, sizeof file->name, name)) file->name[0] = 0;
}

/* The run's own copy of a writable file. If it has a name, the test may read it back by that. */
static int open_afresh(const struct kept *file) {
  const char *in_memory = NULL;
  if (file->name[0] && memory_files_find(file->name, &in_memory) == MEMORY_FILE_NONE &&
      (in_memory = memory_files_create(file->name))) {
    int fd = raw_keep(raw_open(in_memory, O_RDWR));
    raw_copy(file->master, fd);
    return fd;
  }
  if (in_memory) return raw_keep(raw_open(in_memory, O_RDWR));
  char place[PATH_MAX];
  bool named = file->name[0] && overlay_place(file->name, USE_WRITE, place) > 0;
  int fd = named ? raw_open(place, file->flags & O_ACCMODE) : -1;
  return raw_keep(fd >= 0 ? fd : copy_in_memory(file->master));
}

static void keep(int directory, const char *name, void *context) {
  (void)context;
  int fd = (int)text_take_number(&name);
  struct stat status = {0};
  if (fd == directory || fd >= FIRST_OWN_FD || RAW(fstat, fd, &status) != 0) return;
  if ((fd <= 2 && S_ISCHR(status.st_mode)) || kept_count == MAX_KEPT) return;
  struct kept file = {.fd = fd,
                      .flags = (int)RAW(fcntl, fd, F_GETFL),
                      .close_on_exec = RAW(fcntl, fd, F_GETFD) & FD_CLOEXEC ? O_CLOEXEC : 0,
                      .position = RAW(lseek, fd, 0, SEEK_CUR)};
  bool on_disk = S_ISREG(status.st_mode) || S_ISDIR(status.st_mode);
  bool piped = S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode);
  if (on_disk)
    file.master = raw_open(fd_path(fd).text, O_RDONLY);
  else
    file.master = piped ? raw_open("/dev/null", O_RDWR) : (int)RAW(dup, fd);
  if (!on_disk) file.flags = O_RDONLY;
  if (is_writable(&file)) {
    if (status.st_nlink) note_name(&file);
    int shared = file.master;
    file.master = copy_in_memory(shared);
    RAW(close, shared);
  }
  file.master = raw_keep(file.master);
  RAW(dup3, file.master, fd, file.close_on_exec);
  kept[kept_count++] = file;
}

/* Gives a fork server file positions of its own, apart from the fork point's other fork servers. */
static void reopen_masters(void) {
  for (struct kept *file = kept; file < kept + kept_count; file++) {
    int own = file->position < 0 ? -1 : raw_open(fd_path(file->master).text, O_RDONLY);
    struct stat status = {0};
    if (RAW(fstat, own, &status) == 0 && !S_ISCHR(status.st_mode))
      RAW(dup3, own, file->master, O_CLOEXEC);
    RAW(close, own);
  }
}

void descriptors_freeze(void) {
  if (frozen) {
    reopen_masters();
    return;
  }
  frozen = true;
  int directory = raw_keep(raw_open("/proc/self/fd", O_RDONLY | O_DIRECTORY));
  raw_list(directory, keep, NULL);
  RAW(close, directory);
}

void descriptors_renew(void) {
  for (const struct kept *file = kept; file < kept + kept_count; file++) {
    int fresh = is_writable(file) ? open_afresh(file) : file->master;
    RAW(dup3, fresh, file->fd, file->close_on_exec);
    RAW(lseek, file->fd, file->position, SEEK_SET);
    if (!is_writable(file)) continue;
    RAW(fcntl, file->fd, F_SETFL, file->flags);
    RAW(close, fresh);
  }
}
