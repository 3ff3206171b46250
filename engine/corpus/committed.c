#include "engine/corpus/committed.h"

#include "support/files.h"
#include "support/root.h"

#include <string.h>
#include <sys/stat.h>

enum { MAX_DEPTH = 6 };

static bool has_entry(const char *directory, const char *name) {
  char *path = path_absolute(directory, name);
  bool exists = file_exists(path);
  free(path);
  return exists;
}

/* Hidden directories, build trees and other checkouts are not the project's own sources. */
static bool is_searched(const char *path) {
  struct stat status;
  return *path_name(path) != '.' && lstat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
         !has_entry(path, ".git") && !has_entry(path, "CMakeCache.txt") &&
         !has_entry(path, "config.status") && !has_entry(path, STORE_NAME "/" STORE_ROOT_FILE);
}

static char *search(const char *directory, int depth, cases_t *cases) {
  if (has_entry(directory, MANIFEST_NAME)) return store_load(directory, cases);
  strings_t names = {0};
  char *error = NULL;
  if (depth < MAX_DEPTH) directory_list(directory, &names);
  VEC_EACH (name, &names) {
    char *path = path_absolute(directory, *name);
    if (!error && is_searched(path)) error = search(path, depth + 1, cases);
    free(path);
  }
  strings_free(&names);
  return error;
}

char *committed_load(const char *root, cases_t *cases) { return search(root, 0, cases); }

static bool is_exported(const struct invocation *invocation) {
  VEC_EACH (variable, &invocation->environment)
    if (strcmp(*variable, IS_EXPORTED_VARIABLE "=1") == 0) return true;
  return false;
}

void committed_drop_invocations(invocations_t *invocations) {
  size_t kept = 0;
  VEC_EACH (invocation, invocations) {
    if (is_exported(*invocation))
      invocation_free(*invocation);
    else
      invocations->items[kept++] = *invocation;
  }
  invocations->count = kept;
}
