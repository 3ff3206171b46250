/* A copy-on-write overlay of the file system. A process's changes land in its layer, a directory in
 * the scratch space that mirrors the file system from its root, and it sees its layer over the real
 * files. The one gap: listing a real directory shows only the real files. Every function here is
 * safe in a signal handler. */
#pragma once

#include "protocol/fork_server.h"

enum use {
  USE_NAME,    /* looks at the name, and not at what the file holds */
  USE_READ,    /* its content or its size */
  USE_WRITE,   /* changes a file that exists */
  USE_CREATE,  /* makes it, or changes or replaces it */
  USE_REPLACE, /* opens it to be made or emptied */
  USE_REMOVE,
};

void overlay_start(const struct setup *setup);

/* Moves to a copy of the layer, so that the process that this was forked from can go on. */
void overlay_branch(void);

/* In a fork server: from now on, each run makes a copy of the layer at its first change. */
void overlay_share(void);
void overlay_discard(void);

/* The name that the test would have for an absolute path, which may point into a layer. */
const char *overlay_outside_name(const char *absolute);

/* Whether this use of the path is left as it is, as in the scratch space or for /dev/null. */
bool overlay_passes_through(const char *name, enum use use);

/* Where to apply `use` of a path, given by its outside name. Returns 1 with `place` filled in, 0 to
 * use the path as the test spelled it, or a negative errno value. */
int overlay_place(const char *name, enum use use, char place[static PATH_MAX]);

/* Hides the real file, once USE_REMOVE has taken its copy away. */
void overlay_hide(const char *name);
