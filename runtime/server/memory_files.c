#include "runtime/server/memory_files.h"

#include "runtime/base/raw.h"
#include "support/hash.h"

#include <sys/mman.h>

enum { MAX_FILES = 8 };

/* These lie in the snapshot's pages, so each run starts with none in use. */
static struct memory_file {
  uint64_t name;
  int fd;
  bool unlinked;
  struct fd_path path;
} files[MAX_FILES];
static size_t used, available;

static bool *given_up; /* shared by the fork server's runners */

void memory_files_prepare(void) {
  given_up =
      mmap(NULL, sizeof *given_up, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (given_up == MAP_FAILED) raw_exit(1);
}

void memory_files_enable(void) {
  for (available = 0; available < MAX_FILES; available++) {
    int fd = raw_keep((int)RAW(memfd_create, "output", MFD_CLOEXEC));
    if (fd < 0) return;
    files[available] = (struct memory_file){.fd = fd, .path = fd_path(fd)};
  }
}

/* The latest of this name. */
static struct memory_file *find(const char *name) {
  uint64_t hash = used ? hash_text(name, 0) : 0;
  for (size_t i = used; i > 0; i--)
    if (files[i - 1].name == hash) return &files[i - 1];
  return NULL;
}

static bool is_directory(const char *path) {
  struct stat status = {0};
  return RAW(stat, path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool may_be_plain_file(const char *name) {
  char parent[PATH_MAX] = "";
  text_add(parent, sizeof parent, name);
  char *slash = parent;
  for (char *at = parent; *at; at++)
    if (*at == '/') slash = at;
  slash[1] = 0;
  return is_directory(parent) && !is_directory(name);
}

const char *memory_files_create(const char *name) {
  struct memory_file *file = find(name);
  if (!file || file->unlinked) {
    if (used == available || *given_up || overlay_passes_through(name, USE_CREATE) ||
        (!file && !may_be_plain_file(name)))
      return NULL;
    file = &files[used++];
    file->name = hash_text(name, 0);
  }
  RAW(ftruncate, file->fd, 0);
  return file->path.text;
}

enum memory_file_state memory_files_find(const char *name, const char **path) {
  const struct memory_file *file = find(name);
  if (!file) return MEMORY_FILE_NONE;
  *path = file->path.text;
  return file->unlinked ? MEMORY_FILE_UNLINKED : MEMORY_FILE_PRESENT;
}

void memory_files_unlink(const char *name) { find(name)->unlinked = true; }

void memory_files_give_up(void) { *given_up = true; }
