/* Where the project's sources are, and where we keep what we build beside its own output. */
#pragma once

#include "support/root.h"

#include <stdbool.h>

/* Set while symsan-configure runs a script, whatever that script calls its trial programs. */
#define CONFIGURING_VARIABLE "SYMSAN_PROBING"

struct project {
  char *root, *store;
  bool configured;  /* the store has a STORE_ROOT_FILE */
  const char *base; /* the directory of protocol/base.h, if this call builds the base; or null */
};

/* `source` is any input of the call that makes `output`. A build that neither symsan.cmake nor
 * symsan-configure set up gets a store beside each output. */
struct project project_find(const char *source, const char *output);
void project_free(struct project *project);

/* Makes and returns the directory STORE/`kind`/HASH for one output; `source` may be null. The same
 * paths give the same directory, so a rebuild replaces what was there. For the base it lies in the
 * base's directory. */
char *project_store_directory(const struct project *project, const char *kind, const char *output,
                              const char *source);
/* Today's path, which is not made. */
char *project_store_path(const struct project *project, const char *kind, const char *output,
                         const char *source);

/* Whether the file belongs to a configure check: a build system's trial compilation. */
bool is_configure_check(const char *path);
