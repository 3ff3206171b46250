#include "engine/driver/samples.h"

#include "engine/driver/walk.h"
#include "roles/names.h"
#include "roles/paths.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/table.h"

#include <sys/stat.h>

static const char other_directories[] =
    "doc docs dox man m4 cmake cmakefiles autom4te.cache debian "
    "build-aux aux-build node_modules symtest-*";
static const char other_files[] =
    /* Sources and scripts. */
    "*.[chsly] *.[ch]pp *.[ch]xx *.[ch]++ *.cc *.hh *.inc *.inl *.ipp *.def *.cppm *.sh *.bat "
    "*.py *.pl *.rb *.awk *.sed "
    /* Build files and their products. */
    "*makefile* cmakelists.txt cmake*.json *.cmake *.in *.am *.ac *.m4 *.mk *.ninja meson* "
    "configure config.* stamp-* *.pc *.spec *.sln *.vc*proj* *.bazel *.map *.sym *.[oad] *.l[oa] "
    "*.so *.so.* *.gc[dn][ao] *.log *.trs *.supp *.dict *.options *.patch *~ symtest.ini "
    "compile_commands.json appveyor.yml dockerfile doxyfile "
    /* Documents. */
    "*.md *.rst *.[1-9] *readme* licen[cs]e* copying* change* authors* contribut* install news "
    "todo";
static const char sample_directories[] =
    "*corpus* *corpora* *seed* *fuzz* *test* *example* *sample* *input* *data* *fixture* resource*";

struct sample {
  char *path;
  bool is_likely; /* it lies where samples usually do */
  uint64_t turn;  /* how many of its directory's come before it */
  uint64_t order; /* a hash of its path, which spreads the choice over the tree */
};

static bool is_in_sample_directory(const char *relative) {
  for (const char *end; (end = strchr(relative, '/')); relative = end + 1)
    if (part_in(relative, end - relative, sample_directories)) return true;
  return false;
}

static bool is_sample(const char *path, const char *relative) {
  const char *name = path_name(path);
  struct stat status;
  if (*name == '.' || part_in(name, strlen(name), other_files) || lstat(path, &status) != 0 ||
      !S_ISREG(status.st_mode) || !status.st_size || status.st_size > SAMPLE_MAX_BYTES)
    return false;
  enum role role = role_inside_project(relative);
  bool is_program = (status.st_mode & S_IXUSR) && !strchr(name, '.');
  return !is_program && (role == ROLE_LIBRARY || role == ROLE_TEST);
}

static int by_promise(const void *a, const void *b) {
  const struct sample *x = a, *y = b;
  if (x->is_likely != y->is_likely) return x->is_likely ? -1 : 1;
  if (x->turn != y->turn) return x->turn < y->turn ? -1 : 1;
  return (x->order > y->order) - (x->order < y->order);
}

/* A suite with a directory for each case counts as one directory, named by its first few parts. */
static uint64_t hash_directory(const char *relative) {
  enum { PARTS = 3 };
  const char *end = relative;
  for (int i = 0; i < PARTS && strchr(end, '/'); i++)
    end = strchr(end, '/') + 1;
  return hash_bytes(relative, end - relative, 0);
}

strings_t sample_files_find(const char *root) {
  strings_t paths = walk_tree(root, other_directories), chosen = {0};
  VEC(struct sample) samples = {0};
  VEC_EACH (path, &paths) {
    const char *relative = path_shown(root, *path);
    if (is_sample(*path, relative))
      VEC_PUSH(&samples, (struct sample){*path, is_in_sample_directory(relative),
                                         .order = hash_text(relative, 0)});
  }
  VEC_SORT(&samples, by_promise);
  struct table turns = {0};
  VEC_EACH (sample, &samples)
    sample->turn = (*table_at(&turns, hash_directory(path_shown(root, sample->path))))++;
  VEC_SORT(&samples, by_promise);
  for (size_t i = 0; i < samples.count && i < SAMPLE_MAX_FILES; i++)
    strings_add(&chosen, samples.items[i].path);
  table_free(&turns);
  VEC_FREE(&samples);
  strings_free(&paths);
  return chosen;
}
