#include "support/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_read(const char *path, struct bytes *content) {
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0) return false;
  char block[1 << 14];
  ssize_t size = 0;
  bytes_append(content, "", 0);
  while ((size = read(fd, block, sizeof block)) > 0 || (size < 0 && errno == EINTR))
    if (size > 0) bytes_append(content, block, size);
  close(fd);
  return size == 0;
}

static bool write_all(int fd, const char *data, size_t size) {
  while (size) {
    ssize_t written = write(fd, data, size);
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) return false;
    data += written;
    size -= written;
  }
  return true;
}

bool file_write(const char *path, const void *data, size_t size) {
  char *temporary = xformat("%s.%d.tmp", path, gettid());
  int fd = open(temporary, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  bool done = fd >= 0 && write_all(fd, data, size);
  if (fd >= 0 && close(fd) != 0) done = false;
  if (done) done = rename(temporary, path) == 0;
  int cause = errno;
  if (!done) unlink(temporary);
  free(temporary);
  errno = cause;
  return done;
}

bool file_holds(const char *path, const struct bytes *content) {
  struct bytes old = {0};
  bool is_same = file_read(path, &old) && bytes_equal(&old, content);
  bytes_free(&old);
  return is_same;
}

bool file_update(const char *path, const struct bytes *content) {
  return file_holds(path, content) || file_write(path, content->data, content->size);
}

bool file_exists(const char *path) { return access(path, F_OK) == 0; }

bool directory_make(const char *path) {
  if (mkdir(path, 0777) == 0) return true;
  if (errno == ENOENT && strchr(path, '/')) {
    char *parent = path_parent(path);
    bool made = directory_make(parent) && mkdir(path, 0777) == 0;
    free(parent);
    if (made) return true;
  }
  struct stat status;
  if (errno != EEXIST || stat(path, &status) != 0) return false;
  errno = ENOTDIR;
  return S_ISDIR(status.st_mode);
}

static int by_spelling(const struct dirent **a, const struct dirent **b) {
  return strcmp((*a)->d_name, (*b)->d_name);
}

bool directory_list(const char *path, strings_t *names) {
  struct dirent **entries = NULL;
  int count = scandir(path, &entries, NULL, by_spelling);
  for (int i = 0; i < count; i++) {
    const char *name = entries[i]->d_name;
    if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0) strings_add(names, name);
    free(entries[i]);
  }
  free(entries);
  return count >= 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
  (void)status, (void)type, (void)walk;
  return remove(path) == 0 || errno == ENOENT ? 0 : -1;
}

bool tree_remove(const char *path) {
  return nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT;
}

char *path_absolute(const char *base, const char *path) {
  char *start = path[0] == '/' ? NULL : base ? path_absolute(NULL, base) : realpath(".", NULL);
  if (path[0] != '/' && !start) die("cannot read the working directory: %s", strerror(errno));
  char *joined = xformat("%s/%s", start ? start : "", path);
  free(start);
  char *end = joined;
  for (const char *part = joined; *part;) {
    size_t size = strcspn(part, "/");
    if (size == 2 && memcmp(part, "..", 2) == 0) {
      char *slash = memrchr(joined, '/', end - joined);
      end = slash ? slash : joined;
    } else if (size > 1 || (size == 1 && *part != '.')) {
      *end++ = '/';
      memmove(end, part, size);
      end += size;
    }
    part += size ? size : 1;
  }
  if (end == joined) *end++ = '/';
  *end = 0;
  return joined;
}

char *path_parent(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? xmemdup(path, slash == path ? 1 : slash - path) : xstrdup(".");
}

const char *path_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

const char *path_below(const char *directory, const char *path) {
  size_t size = strlen(directory);
  while (size && directory[size - 1] == '/')
    size--;
  if (strncmp(directory, path, size) != 0) return NULL;
  return path[size] == '/' ? path + size + 1 : path[size] ? NULL : path + size;
}

char *path_installed(const char *relative) {
  char *program = realpath("/proc/self/exe", NULL);
  if (!program) die("cannot read /proc/self/exe: %s; mount /proc", strerror(errno));
  char *prefix = path_absolute(program, "../..");
  char *path = path_absolute(prefix, relative);
  free(prefix);
  free(program);
  return path;
}

char *path_search(const char *program) {
  if (strchr(program, '/')) return access(program, X_OK) == 0 ? xstrdup(program) : NULL;
  const char *list = getenv("PATH");
  for (list = list ? list : "/usr/bin:/bin"; *list; list += *list == ':') {
    int size = (int)strcspn(list, ":");
    char *path = xformat("%.*s/%s", size ? size : 1, size ? list : ".", program);
    struct stat status;
    if (access(path, X_OK) == 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode)) return path;
    free(path);
    list += size;
  }
  return NULL;
}

char *path_between(const char *from, const char *to) {
  struct bytes way = {0};
  char *base = xstrdup(from);
  const char *rest = NULL;
  while (!(rest = strcmp(base, "/") == 0 ? to + 1 : path_below(base, to))) {
    char *parent = path_parent(base);
    free(base);
    base = parent;
    bytes_printf(&way, "../");
  }
  bytes_printf(&way, "%s", *rest ? rest : ".");
  free(base);
  return (char *)way.data;
}

const char *path_shown(const char *root, const char *path) {
  const char *relative = path_below(root, path);
  return relative && *relative ? relative : path;
}
