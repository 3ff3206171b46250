/* symsan-variants: builds the variants that the wrapper has deferred; see protocol/deferred.h.
 * Objects come first, then shared libraries, then programs, each in parallel. */
#include "support/files.h"
#include "support/hash.h"
#include "support/machine.h"
#include "support/pool.h"
#include "support/progress.h"
#include "toolchain/deferred_link.h"
#include "toolchain/deferred_object.h"
#include "toolchain/finish_link.h"

#include <errno.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#define USAGE                                                                                      \
  "usage: " DEFERRED_PROGRAM " [--quiet] [--jobs N] [BUILD/" STORE_NAME "]\n\n"                    \
  "Builds the variants that symsan-cc has left for later. symtest does this by itself."

enum { LOG_EVERY_S = 10 };

struct work {
  const char *store;
  unsigned jobs;
  struct orders orders;
  struct table files;            /* hashes of the paths of those that have been read */
  struct table sources;          /* the same for those that have an order in `orders` */
  strings_t libraries, programs; /* the directories of the links that are pending */
  struct bytes messages;
  bool has_failed;
};

static void add_orders_in(struct work *work, const char *path, struct orders *orders) {
  struct link_input *input =
      table_add(&work->files, hash_text(path, 0)) ? link_input_open(path) : NULL;
  if (input) link_input_add_orders(input, orders);
  link_input_close(input);
}

static strings_t list_links(const char *store) {
  char *parent = path_absolute(store, LINK_NOTES);
  strings_t names = {0}, directories = {0};
  directory_list(parent, &names);
  VEC_EACH (name, &names)
    strings_addf(&directories, "%s/%s", parent, *name);
  strings_free(&names);
  free(parent);
  return directories;
}

static void read_links(struct work *work) {
  strings_t directories = list_links(work->store);
  VEC_EACH (directory, &directories) {
    struct link_note note;
    if (link_note_read(*directory, &note)) {
      VEC_EACH (input, &note.inputs)
        add_orders_in(work, *input, &work->orders);
      if (deferred_link_is_pending(*directory))
        strings_add(strcmp(note.kind, "shared") == 0 ? &work->libraries : &work->programs,
                    *directory);
    }
    link_note_free(&note);
  }
  strings_free(&directories);
  VEC_EACH (order, &work->orders.list)
    table_add(&work->sources, hash_text(order->compilation.source, 0));
}

static bool is_entered(const char *path) {
  struct stat status;
  if (lstat(path, &status) != 0 || !S_ISDIR(status.st_mode)) return false;
  char *own_store = path_absolute(path, STORE_NAME "/" STORE_ROOT_FILE);
  bool is_other_build = file_exists(own_store);
  free(own_store);
  return !is_other_build && !matches_any(path_name(path), STORE_NAME " .git .scratch");
}

static void walk(struct work *work, const char *directory, struct orders *found) {
  strings_t names = {0};
  directory_list(directory, &names);
  VEC_EACH (name, &names) {
    char *path = path_absolute(directory, *name);
    if (is_entered(path))
      walk(work, path, found);
    else if (matches_any(*name, "*.[ao] *.obj *.lo"))
      add_orders_in(work, path, found);
    free(path);
  }
  strings_free(&names);
}

/* A driver may need objects that nothing links, as those of a library without tests. A second copy
 * of a source, such as libtool makes, gets only its note; a link that wants it builds it. */
static void add_unlinked_objects(struct work *work) {
  struct orders found = {0};
  char *build = path_parent(work->store);
  walk(work, build, &found);
  VEC_EACH (order, &found.list) {
    const struct compilation_note *note = &order->compilation;
    if (!file_exists(note->source) || !file_exists(note->directory) || !order_accept(order))
      continue;
    uint64_t *chosen = table_at(&work->sources, hash_text(note->source, 0));
    if (!*chosen) *chosen = bytes_hash(&order->text, 0);
    if (*chosen == bytes_hash(&order->text, 0))
      orders_add(&work->orders, order->variant, span_of(&order->text));
  }
  free(build);
  orders_free(&found);
}

struct linking {
  struct work *work;
  const strings_t *directories;
};

static void link_one(void *context, size_t index) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  const struct linking *linking = context;
  struct bytes messages = {0};
  bool has_run = deferred_link_run(linking->directories->items[index], &messages);
  pthread_mutex_lock(&lock);
  bytes_printf(&linking->work->messages, "%s", bytes_text(&messages));
  linking->work->has_failed |= !has_run;
  pthread_mutex_unlock(&lock);
  bytes_free(&messages);
  progress_advance(1);
}

static void build_all(struct work *work) {
  progress_begin("compiling", 0);
  read_links(work);
  add_unlinked_objects(work);
  orders_build(&work->orders, work->jobs);
  progress_begin("linking", work->libraries.count + work->programs.count);
  struct pool *pool = pool_create(work->jobs);
  pool_for(pool, work->libraries.count, link_one, &(struct linking){work, &work->libraries});
  pool_for(pool, work->programs.count, link_one, &(struct linking){work, &work->programs});
  pool_destroy(pool);
  progress_end();
}

/* A build that goes on beside us may have linked something since we looked. */
static void remove_mark(const char *store, const char *mark) {
  unlink(mark);
  strings_t directories = list_links(store);
  VEC_EACH (directory, &directories)
    if (deferred_link_is_pending(*directory)) deferred_mark(store);
  strings_free(&directories);
}

static int update_store(const char *store, unsigned jobs, bool is_quiet) {
  struct work work = {store, .jobs = jobs};
  char *mark = path_absolute(store, DEFERRED_MARK);
  int lock = deferred_lock(store, DEFERRED_MARK);
  struct stat status;
  if (lstat(mark, &status) == 0) {
    build_all(&work);
    if (!work.has_failed) remove_mark(store, mark);
  }
  close(lock);
  if (!is_quiet || work.has_failed) fputs(bytes_text(&work.messages), stderr);
  bytes_free(&work.messages);
  strings_free(&work.programs);
  strings_free(&work.libraries);
  table_free(&work.sources);
  table_free(&work.files);
  orders_free(&work.orders);
  free(mark);
  return work.has_failed ? 2 : 0;
}

int main(int argc, char **argv) {
  if (argc == 3 && strcmp(argv[1], DEFERRED_LINK_OPTION) == 0) {
    finish_link(argv[2]);
    return 0;
  }
  if (argc == 2 && matches_any(argv[1], "-h --help")) return puts(USAGE) < 0;
  if (argc == 2 && matches_any(argv[1], "--version"))
    return puts(DEFERRED_PROGRAM " " SYMTEST_VERSION) < 0;
  unsigned jobs = machine_cores(cgroup_limits_read(""));
  bool is_quiet = false;
  char *store = NULL;
  for (char **word = argv + 1; *word; word++) {
    if (strcmp(*word, "--quiet") == 0)
      is_quiet = true;
    else if (strcmp(*word, "--jobs") == 0 && word[1] && matches_any(word[1], "[1-9]*"))
      jobs = strtoul(*++word, NULL, 10);
    else if (**word != '-' && !store)
      store = path_absolute(NULL, *word);
    else
      die("cannot use %s\n" USAGE, *word);
  }
  if (!store) free(root_configured(&store));
  if (!store || strcmp(path_name(store), STORE_NAME) != 0)
    die("name the " STORE_NAME " of a CMake or Autotools build directory, or work in that build");
  if (!is_quiet) progress_open((struct progress_options){stderr, .log_every_s = LOG_EVERY_S});
  int status = update_store(store, jobs, is_quiet);
  free(store);
  return status;
}
