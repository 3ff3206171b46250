/* Finds the project from the working directory alone, so that no flag has to survive the build
 * system, libtool or a later plain `make`. */
#include "toolchain/project.h"

#include "protocol/base.h"
#include "support/files.h"
#include "support/hash.h"
#include "toolchain/arguments.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

/* In a directory that all may write to, such as /tmp, each user has a store. */
static char *store_beside(const char *output) {
  char *directory = path_parent(output);
  struct stat status;
  bool is_public = stat(directory, &status) == 0 && (status.st_mode & S_ISVTX);
  char *name = is_public ? xformat(STORE_NAME "-%u", geteuid()) : xstrdup(STORE_NAME);
  char *store = path_absolute(directory, name);
  if (lstat(store, &status) == 0 && is_public && status.st_uid != geteuid())
    die("%s belongs to another user; build in a directory of your own", store);
  free(name);
  free(directory);
  return store;
}

struct project project_find(const char *source, const char *output) {
  char *store = NULL, *root = root_configured(&store);
  const char *base = getenv(BASE_VARIABLE);
  if (root) return (struct project){root, store, true, base};
  return (struct project){root_guess(source), store_beside(output), false, base};
}

void project_free(struct project *project) {
  free(project->root);
  free(project->store);
}

static uint64_t hash_path(const char *path, uint64_t seed) {
  char *absolute = path_absolute(NULL, path);
  uint64_t hash = hash_text(absolute, seed);
  free(absolute);
  return hash;
}

char *project_store_path(const struct project *project, const char *kind, const char *output,
                         const char *source) {
  return xformat("%s/%s/%016" PRIx64, project->store, kind,
                 hash_path(output, source ? hash_path(source, 0) : 0));
}

char *project_store_directory(const struct project *project, const char *kind, const char *output,
                              const char *source) {
  struct project place = {.store = project->base ? (char *)project->base : project->store};
  char *directory = project_store_path(&place, kind, output, source);
  if (!directory_make(directory))
    die("cannot make the directory %s: %s", directory, strerror(errno));
  char *ignore = xformat("%s/.gitignore", place.store);
  if (!file_exists(ignore)) file_write(ignore, "*\n", 2);
  free(ignore);
  return directory;
}

bool is_configure_check(const char *path) {
  char *absolute = path_absolute(NULL, path);
  bool is_check =
      matches_any(path_name(absolute), "conftest conftest.* conftest[0-9]* libconftest.*") ||
      matches_any(absolute, "*/CMakeFiles/CMakeTmp/* */CMakeFiles/CMakeScratch/* "
                            "*/CMakeFiles/*/CompilerId*/* */CMakeFiles/_CMakeLTOTest-* "
                            "*/cmTC_*.dir/* */meson-private/*");
  free(absolute);
  return is_check;
}
