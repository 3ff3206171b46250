#include "runtime/base/paths.h"

#include "runtime/base/raw.h"
#include "runtime/base/variant.h"

static long directory_name(int directory, char name[static PATH_MAX]) {
  if (directory == AT_FDCWD) return RAW(getcwd, name, PATH_MAX) - 1;
  return RAW(readlink, fd_path(directory).text, name, PATH_MAX - 1);
}

bool paths_absolute(int directory, const char *path, char absolute[static PATH_MAX]) {
  absolute[0] = 0;
  long size = *path == '/' ? 0 : directory_name(directory, absolute);
  if (size < 0) return false;
  if (size == 1) size = 0;
  while (*path) {
    long length = 0;
    while (path[length] && path[length] != '/')
      length++;
    if (length == 2 && path[0] == '.' && path[1] == '.') {
      while (size > 0 && absolute[size - 1] != '/')
        size--;
      size -= size > 0;
    } else if (length > 1 || (length == 1 && *path != '.')) {
      if (size + length + 2 > PATH_MAX) return false;
      absolute[size++] = '/';
      for (long i = 0; i < length; i++)
        ((volatile char *)absolute)[size++] = path[i];
    }
    path += length ? length : 1;
  }
  if (size == 0) absolute[size++] = '/';
  absolute[size] = 0;
  return true;
}

const char *paths_below(const char *directory, const char *path) {
  while (*directory && *directory == *path)
    directory++, path++;
  return !*directory && (!*path || *path == '/') ? path : NULL;
}

bool paths_is_system(const char *absolute) {
  static const char *const places[] = {"/proc", "/sys", "/dev", "/etc", "/usr", "/lib", "/run"};
  const char *root = variant_project_root();
  if ((root && paths_below(root, absolute)) || paths_below("/dev/shm", absolute)) return false;
  for (size_t i = 0; i < sizeof places / sizeof *places; i++)
    if (paths_below(places[i], absolute)) return true;
  return false;
}
