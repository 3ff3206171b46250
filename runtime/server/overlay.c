#include "runtime/server/overlay.h"

#include "runtime/base/paths.h"
#include "runtime/base/raw.h"

/* A removed file is marked by a link to this, told from the test's own links by its length too. */
static const char removed_mark[] = "/removed by the test, in its own view of the files";

static const char *scratch;
static char all_layers[PATH_MAX], layer[PATH_MAX];
static char run_layer[PATH_MAX]; /* where the first change moves to; empty once it has */
static bool used;                /* the layer holds something */

static bool join(char path[static PATH_MAX], const char *first, const char *second) {
  path[0] = 0;
  return text_add(path, PATH_MAX, first) && text_add(path, PATH_MAX, second);
}

void overlay_start(const struct setup *setup) {
  scratch = setup->scratch;
  join(all_layers, scratch, "/layers");
  join(layer, all_layers, "/");
  text_add(layer, PATH_MAX, setup->layer);
  used = setup->layer_used;
}

static int open_directory(int parent, const char *name) {
  return (int)RAW(openat, parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static void remove_entry(int directory, const char *name, void *context) {
  if (RAW(unlinkat, directory, name, 0) != -EISDIR) return;
  int inner = open_directory(directory, name);
  raw_list(inner, remove_entry, context);
  RAW(close, inner);
  RAW(unlinkat, directory, name, AT_REMOVEDIR);
}

/* Copies one entry, and of a directory only the directory. Returns its mode. */
static mode_t copy_alone(int from, const char *name, int to, const char *copy, int follow) {
  struct stat status = {0};
  RAW(newfstatat, from, name, &status, follow ? 0 : AT_SYMLINK_NOFOLLOW);
  if (S_ISDIR(status.st_mode)) {
    RAW(mkdirat, to, copy, 0777);
  } else if (S_ISLNK(status.st_mode)) {
    char target[512] = "";
    remove_entry(to, copy, NULL); /* an earlier run may have left a directory there */
    if (RAW(readlinkat, from, name, target, sizeof target - 1) > 0)
      RAW(symlinkat, target, to, copy);
  } else if (status.st_mode) {
    long source = S_ISREG(status.st_mode) ? RAW(openat, from, name, O_RDONLY | O_CLOEXEC) : -1;
    long sink =
        RAW(openat, to, copy, O_WRONLY | O_CREAT | O_CLOEXEC, (status.st_mode & 0777) | 0600);
    raw_copy((int)source, (int)sink);
    RAW(close, source);
    RAW(close, sink);
  }
  return status.st_mode;
}

static void copy_entry(int directory, const char *name, void *context);

static void copy_tree(int from, const char *name, int to, const char *copy) {
  if (!S_ISDIR(copy_alone(from, name, to, copy, false))) return;
  int source = open_directory(from, name), sink = open_directory(to, copy);
  raw_list(source, copy_entry, &sink);
  RAW(close, source);
  RAW(close, sink);
}

static void copy_entry(int directory, const char *name, void *context) {
  copy_tree(directory, name, *(int *)context, name);
}

static void clear_entry(int directory, const char *name, void *real_directory);

/* Removes all from a part of a layer but the directories that mirror real ones, which change
 * nothing that a test sees. To make them again would cost more than the run. It closes `real`. */
static void clear_mirror(int parent, const char *name, int real) {
  int mirror = real < 0 ? -1 : open_directory(parent, name);
  if (mirror < 0)
    remove_entry(parent, name, NULL);
  else
    raw_list(mirror, clear_entry, &real);
  RAW(close, mirror);
  RAW(close, real);
}

static void clear_entry(int directory, const char *name, void *real_directory) {
  clear_mirror(directory, name, open_directory(*(int *)real_directory, name));
}

static void move_to_run_layer(void) {
  clear_mirror(AT_FDCWD, run_layer, open_directory(AT_FDCWD, "/"));
  if (used) copy_tree(AT_FDCWD, layer, AT_FDCWD, run_layer);
  join(layer, run_layer, "");
  run_layer[0] = 0;
}

void overlay_share(void) {
  join(run_layer, all_layers, "/process-");
  text_add_number(run_layer, PATH_MAX, RAW(getpid));
}

void overlay_branch(void) {
  if (!used) return;
  /* The number of this short-lived process will be given out again, but not within one test
   * process. */
  join(run_layer, layer, "-");
  text_add_number(run_layer, PATH_MAX, RAW(getpid));
  move_to_run_layer();
  char here[PATH_MAX], there[PATH_MAX];
  const char *name = paths_absolute(AT_FDCWD, ".", here) ? overlay_outside_name(here) : here;
  if (name != here && join(there, layer, name)) RAW(chdir, there);
}

void overlay_discard(void) { remove_entry(AT_FDCWD, run_layer, NULL); }

const char *overlay_outside_name(const char *absolute) {
  const char *rest = paths_below(all_layers, absolute);
  if (!rest || !*rest) return absolute;
  for (rest++; *rest && *rest != '/';)
    rest++;
  return *rest ? rest : "/";
}

static mode_t mode_of(const char *path) {
  struct stat status = {0};
  RAW(stat, path, &status);
  return status.st_mode;
}

enum presence { ABSENT, PRESENT, REMOVED };

static enum presence presence_of(const char *place) {
  char target[sizeof removed_mark] = "";
  long size = RAW(readlink, place, target, sizeof target);
  if (size == -ENOENT || size == -ENOTDIR) return ABSENT;
  return size == sizeof removed_mark - 1 && paths_below(removed_mark, target) ? REMOVED : PRESENT;
}

/* Mirrors the real directories above a place. `name` is the part of `place` after the layer. */
static void mirror_parents(char *place, char *name) {
  RAW(mkdir, layer, 0777);
  for (char *slash = name + 1; *slash; slash++) {
    if (*slash != '/') continue;
    *slash = 0;
    if (S_ISDIR(mode_of(name))) RAW(mkdir, place, 0777);
    *slash = '/';
  }
}

static int place_to_look(const char *name, char place[static PATH_MAX]) {
  if (!used) return 0;
  if (!join(place, layer, name)) return -ENAMETOOLONG;
  enum presence presence = presence_of(place);
  if (presence == REMOVED) return -ENOENT;
  if (presence == ABSENT || S_ISDIR(mode_of(name))) join(place, name, "");
  return 1;
}

static int place_to_change(const char *name, enum use use, char place[static PATH_MAX]) {
  if (run_layer[0]) move_to_run_layer();
  used = true;
  if (!join(place, layer, name)) return -ENAMETOOLONG;
  enum presence presence = presence_of(place);
  if (presence == REMOVED && use != USE_CREATE && use != USE_REPLACE) return -ENOENT;
  if (presence == REMOVED) RAW(unlink, place);
  if (presence != ABSENT) return 1;
  mirror_parents(place, place + (paths_below(layer, place) - place));
  /* ext4 writes a file to the disk when it is closed after being emptied, but not a new one. */
  if (use != USE_REPLACE || !S_ISREG(mode_of(name)))
    copy_alone(AT_FDCWD, name, AT_FDCWD, place, true);
  return 1;
}

bool overlay_passes_through(const char *name, enum use use) {
  if (paths_below(scratch, name)) return true;
  if (use > USE_READ) {
    /* Only descriptors that the process has anyway; any other device becomes a file. */
    static const char *const own[] = {"/dev/null", "/dev/stdout", "/dev/stderr", "/dev/fd",
                                      "/proc/self/fd"};
    for (size_t i = 0; use != USE_REMOVE && i < sizeof own / sizeof *own; i++)
      if (paths_below(own[i], name)) return true;
  }
  return false;
}

int overlay_place(const char *name, enum use use, char place[static PATH_MAX]) {
  if (overlay_passes_through(name, use)) return 0;
  return use <= USE_READ ? place_to_look(name, place) : place_to_change(name, use, place);
}

void overlay_hide(const char *name) {
  char place[PATH_MAX];
  if (mode_of(name) && join(place, layer, name)) RAW(symlink, removed_mark, place);
}
