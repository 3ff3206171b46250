#include "engine/workspace.h"

#include "engine/execute/children.h"
#include "engine/execute/executor.h"
#include "engine/execute/filters.h"
#include "engine/judge/symbolizer.h"
#include "support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static void make_directory(const char *path) {
  if (!directory_make(path)) die("cannot make the directory %s: %s", path, strerror(errno));
}

/* A run that has just been killed may take a moment to let go. */
static void lock_output(const struct workspace *workspace) {
  enum { MAX_TRIES = 25, PAUSE_US = 20000 };
  for (int tries = 0; flock(workspace->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
       tries++) {
    if (tries == MAX_TRIES)
      die("another symtest is using %s; wait for it, or give this one its own --out",
          workspace->out);
    usleep(PAUSE_US);
  }
}

struct workspace *workspace_open(const struct settings *settings) {
  struct workspace *workspace = xcalloc(1, sizeof *workspace);
  workspace->settings = settings;
  workspace->build = path_absolute(NULL, ".");
  make_directory(settings->out);
  workspace->out = realpath(settings->out, NULL);
  workspace->lock = open(settings->out, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (!workspace->out || workspace->lock < 0)
    die("cannot open %s: %s", settings->out, strerror(errno));
  lock_output(workspace);
  workspace->scratch = path_absolute(workspace->out, ".scratch");
  workspace->janitor = janitor_start(workspace->scratch);
  static const char *const parts[] = {"layers", "cases"};
  for (size_t i = 0; i < COUNT_OF(parts); i++) {
    char *path = path_absolute(workspace->scratch, parts[i]);
    make_directory(path);
    free(path);
  }
  for (int variant = 0; variant < VARIANT_COUNT; variant++)
    workspace->sites[variant] = sites_create();
  return workspace;
}

char *workspace_prepare_runs(struct workspace *workspace) {
  const struct settings *settings = workspace->settings;
  struct setup *setup = &workspace->setup;
  char *error = filters_prepare(setup, settings->unconfined);
  if (!error) error = symbolizer_check();
  if (error) return error;
  if (strlen(workspace->scratch) > PATH_MAX / 2)
    return xformat("the path %s is too long; choose a shorter --out", workspace->out);
  setup->version = PROTOCOL_VERSION;
  snprintf(setup->scratch, sizeof setup->scratch, "%s", workspace->scratch);
  workspace->symbolizer = symbolizer_create();
  children_fix_addresses();
  workspace->pool = pool_create(settings->jobs);
  workspace->executors = xcalloc(settings->jobs, sizeof *workspace->executors);
  for (size_t i = 0; i < settings->jobs; i++)
    workspace->executors[i] = executor_create(workspace);
  return NULL;
}

char *workspace_check_room(const struct workspace *workspace) {
  static const char block[1 << 14];
  char *path = path_absolute(workspace->scratch, "room"), *error = NULL;
  if (!file_write(path, block, sizeof block))
    error = xformat("cannot write in %s: %s. Make room there, or give another --out",
                    workspace->out, strerror(errno));
  unlink(path);
  free(path);
  return error;
}

struct executor *workspace_executor(const struct workspace *workspace) {
  return workspace->executors[pool_thread()];
}

void workspace_end_runs(struct workspace *workspace) {
  if (!workspace->pool) return;
  for (size_t i = 0; i < workspace->settings->jobs; i++)
    executor_destroy(workspace->executors[i]);
  free(workspace->executors);
  symbolizer_destroy(workspace->symbolizer);
  children_end_all();
  pool_destroy(workspace->pool);
  workspace->pool = NULL;
}

void workspace_close(struct workspace *workspace) {
  workspace_end_runs(workspace);
  janitor_finish(workspace->janitor);
  close(workspace->lock);
  for (int variant = 0; variant < VARIANT_COUNT; variant++)
    sites_destroy(workspace->sites[variant]);
  free(workspace->scratch);
  free(workspace->out);
  free(workspace->build);
  free(workspace);
}

const char *workspace_shown_path(const struct workspace *workspace, const char *path) {
  const char *relative = path_below(workspace->settings->root, path);
  return relative && *relative ? relative : path;
}
