#include "engine/driver/walk.h"

#include "roles/names.h"
#include "support/files.h"
#include "support/root.h"
#include "support/tuning.h"

#include <string.h>
#include <sys/stat.h>

static bool holds(const char *directory, const char *name) {
  char *path = path_absolute(directory, name);
  bool exists = file_exists(path);
  free(path);
  return exists;
}

static bool is_entered(const char *path, const char *skipped) {
  static const char *const foreign_marks[] = {".git", "meson-private", "cases/index.json",
                                              ".scratch", (STORE_NAME "/" STORE_ROOT_FILE)};
  const char *name = path_name(path);
  struct stat status;
  if (*name == '.' || lstat(path, &status) != 0 || !S_ISDIR(status.st_mode) ||
      part_in(name, strlen(name), skipped))
    return false;
  for (size_t i = 0; i < COUNT_OF(foreign_marks); i++)
    if (holds(path, foreign_marks[i])) return false;
  return !holds(path, "CMakeCache.txt");
}

static void add_entries(const char *directory, strings_t *paths) {
  strings_t names = {0};
  directory_list(directory, &names);
  VEC_EACH (name, &names)
    strings_addf(paths, "%s/%s", directory[1] ? directory : "", *name);
  strings_free(&names);
}

strings_t walk_tree(const char *directory, const char *skipped) {
  strings_t paths = {0};
  add_entries(directory, &paths);
  for (size_t i = 0; i < paths.count && paths.count < WALK_MAX_ENTRIES; i++)
    if (is_entered(paths.items[i], skipped)) add_entries(paths.items[i], &paths);
  return paths;
}
