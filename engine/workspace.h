/* What every stage of one command shares: settings, directories, threads and the site tables. */
#pragma once

#include "engine/janitor.h"
#include "engine/settings/settings.h"
#include "engine/sites.h"
#include "protocol/fork_server.h"
#include "support/pool.h"

struct workspace {
  const struct settings *settings;
  char *build;   /* the directory that we work in */
  char *out;     /* the output directory, locked against other runs */
  char *scratch; /* inside it; removed at the end */
  int lock;
  struct janitor janitor;
  struct setup setup; /* the part that is the same for every walker */
  struct pool *pool;
  struct executor **executors; /* one for each thread of the pool */
  struct sites *sites[VARIANT_COUNT];
  struct symbolizer *symbolizer;
};

/* Exits with a message if the output directory cannot be made, or is in use. */
struct workspace *workspace_open(const struct settings *settings);

/* Makes ready to run changed inputs. Returns null, or why that is not possible here. */
char *workspace_prepare_runs(struct workspace *workspace);

/* Test processes and gcov say nothing when the disk is full, and their data is then incomplete.
 * Call this before believing it. Returns null or a message. */
char *workspace_check_room(const struct workspace *workspace);

/* The calling thread's executor. */
struct executor *workspace_executor(const struct workspace *workspace);

/* Ends every process that was started for runs. */
void workspace_end_runs(struct workspace *workspace);

void workspace_close(struct workspace *workspace);

/* A path as reports show it: relative to the project's root, if it lies there. */
const char *workspace_shown_path(const struct workspace *workspace, const char *path);
