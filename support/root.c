#include "support/root.h"

#include "support/files.h"

#include <errno.h>
#include <string.h>

/* The nearest directory at or above `start` that holds one of the names, or null. */
static char *search_upward(const char *start, const char *name, const char *other_name) {
  char *directory = path_absolute(NULL, start);
  for (;;) {
    char *first = path_absolute(directory, name), *second = path_absolute(directory, other_name);
    bool found = file_exists(first) || file_exists(second);
    free(first);
    free(second);
    if (found) return directory;
    char *parent = directory[1] ? path_parent(directory) : NULL;
    free(directory);
    if (!parent) return NULL;
    directory = parent;
  }
}

char *root_search_upward(const char *start, const char *name) {
  return search_upward(start, name, name);
}

char *root_configured(char **store) {
  static const char marker[] = STORE_NAME "/" STORE_ROOT_FILE;
  char *build = root_search_upward(".", marker);
  if (!build) return NULL;
  char *path = path_absolute(build, marker);
  struct bytes text = {0};
  if (!file_read(path, &text)) die("cannot read %s: %s", path, strerror(errno));
  bytes_resize(&text, strcspn(bytes_text(&text), "\n"));
  char *root = path_absolute(build, bytes_text(&text));
  if (store) *store = path_parent(path);
  bytes_free(&text);
  free(path);
  free(build);
  return root;
}

char *root_guess(const char *source) {
  const char *given = getenv("SYMSAN_ROOT");
  if (given && *given && !file_exists(given)) die("SYMSAN_ROOT: there is no directory %s", given);
  if (given && *given) return path_absolute(NULL, given);
  char *root = search_upward(".", "symtest.ini", ".git");
  if (!root) root = search_upward(source, "symtest.ini", ".git");
  return root ? root : path_absolute(NULL, ".");
}
