#include "roles/layout.h"

#include "roles/names.h"
#include "roles/paths.h"
#include "support/files.h"
#include "support/root.h"

#include <string.h>
#include <sys/stat.h>

/* How far above the root a project's top is looked for without git's help: `tests/unit` and
 * `build/cmake` are usual, and a deeper root is a project of its own, such as a fixture. */
enum { MAX_ROOT_DEPTH = 2 };

static const char project_entries[] =
    ".git CMakeLists.txt Makefile Makefile.am configure configure.ac meson.build include inc src "
    "source lib README* LICENSE* COPYING* *.[ch] *.[ch]pp *.[ch]xx *.cc *.hh *.cppm";
static const char test_directories[] = "t test tests testing testsuite test[-_]suite unittest "
                                       "unittests unit[-_]test unit[-_]tests spec specs";
static const char library_directories[] = "src include lib";
static const char shared_directories[] = "/ /usr /usr/local /usr/src /usr/local/src /opt /home";
static const char build_marks[] = STORE_NAME "/" STORE_ROOT_FILE " meson-private";
static const char source_marks[] =
    "CMakeLists.txt Makefile.in meson.build " STORE_NAME "/" STORE_AMONG_SOURCES_FILE;

/* `names` has spaces between them. */
static bool has_file(const char *directory, const char *names) {
  char *list = xstrdup(names);
  bool found = false;
  for (char *rest = list, *name; !found && (name = strsep(&rest, " "));) {
    char *path = path_absolute(directory, name);
    found = file_exists(path);
    free(path);
  }
  free(list);
  return found;
}

static bool is_named(const char *path, const char *patterns) {
  return part_in(path_name(path), strlen(path_name(path)), patterns);
}

static bool is_source_directory(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISDIR(status.st_mode) && !has_file(path, build_marks);
}

/* Whether the directory has an entry with such a name, for which `holds` is true. */
static bool has_entry(const char *directory, const char *patterns, bool (*holds)(const char *)) {
  strings_t names = {0};
  directory_list(directory, &names);
  bool found = false;
  VEC_EACH (name, &names) {
    char *path = path_absolute(directory, *name);
    found = found || (is_named(path, patterns) && holds(path));
    free(path);
  }
  strings_free(&names);
  return found;
}

/* Whether it holds unrelated things, as /tmp and the home directory do. */
static bool is_shared(const char *directory) {
  const char *home = getenv("HOME");
  struct stat status;
  return name_in(directory, shared_directories) || (home && strcmp(directory, home) == 0) ||
         stat(directory, &status) != 0 || (status.st_mode & S_ISVTX);
}

static void go_up(char **directory) {
  char *parent = path_parent(*directory);
  free(*directory);
  *directory = parent;
}

static void replace(char **path, const char *value) {
  free(*path);
  *path = xstrdup(value);
}

/* Climbs from the root to the top of its checkout or, without git, to the nearest directory that
 * looks like a project. A root with tests of its own is a project that only has a test's name, and
 * so is one with a library of its own below a test directory. */
static void find_top(struct layout *layout) {
  bool may_be_tests = !has_entry(layout->root, test_directories, is_source_directory),
       found = false;
  char *directory = xstrdup(layout->root);
  for (int depth = 1; !has_file(directory, ".git"); depth++) {
    char *child = xstrdup(directory);
    go_up(&directory);
    bool shared = is_shared(directory), near = !shared && depth <= MAX_ROOT_DEPTH;
    bool is_project = near && has_entry(directory, project_entries, file_exists);
    bool holds_tests = near && may_be_tests && !layout->tests && is_named(child, test_directories);
    if (holds_tests && is_project) replace(&layout->tests, child);
    if (holds_tests || (is_project && !found) || (!shared && has_file(directory, ".git")))
      replace(&layout->top, directory);
    found |= is_project;
    may_be_tests &= !has_entry(layout->root, library_directories, is_source_directory);
    free(child);
    if (shared) break;
  }
  free(directory);
}

static char *find_build(const char *root, const char *here) {
  char *directory = xstrdup(here);
  while (directory[1] && !has_file(directory, build_marks))
    go_up(&directory);
  char *root_below = layout_below(directory, root);
  if (!directory[1] || root_below || has_file(directory, source_marks))
    free(directory), directory = NULL;
  free(root_below);
  return directory;
}

struct layout layout_find(const char *root, const char *here) {
  struct layout layout = {xstrdup(root), xstrdup(root), .build = find_build(root, here)};
  find_top(&layout);
  return layout;
}

void layout_free(struct layout *layout) {
  free(layout->root);
  free(layout->top);
  free(layout->tests);
  free(layout->build);
}

char *layout_below(const char *directory, const char *path) {
  if (!directory) return NULL;
  const char *relative = path_below(directory, path);
  if (relative) return xstrdup(relative);
  char *real_directory = realpath(directory, NULL), *real_path = realpath(path, NULL);
  relative = real_directory && real_path ? path_below(real_directory, real_path) : NULL;
  char *below = relative ? xstrdup(relative) : NULL;
  free(real_path);
  free(real_directory);
  return below;
}

/* The path from the nearest directory that holds both it and the root; null outside the top. */
static char *below_common_directory(const struct layout *layout, const char *path) {
  char *directory = xstrdup(layout->root), *below = NULL;
  while (!(below = layout_below(directory, path)) && strcmp(directory, layout->top) != 0)
    go_up(&directory);
  free(directory);
  return below;
}

enum role layout_role(const struct layout *layout, const char *path, bool implements) {
  /* Only the code that the compiler adds to a module is said to lie in its precompiled form. */
  if (is_named(path, "*.pcm")) return ROLE_SYSTEM;
  char *built = layout_below(layout->build, path), *test = layout_below(layout->tests, path);
  char *inside = layout_below(layout->root, path), *near = below_common_directory(layout, path);
  enum role role = built                  ? role_in_build_directory(built, implements)
                   : test                 ? role_in_test_directory(test)
                   : inside               ? role_inside_project(inside)
                   : near && *near != '.' ? role_inside_project(near) /* not .venv and its kin */
                                          : role_outside_project(path, implements);
  free(near);
  free(inside);
  free(test);
  free(built);
  return role;
}
