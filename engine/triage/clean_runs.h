/* Keeps, from one run to the next, the fingerprints of the invocations in which the sanitizers had
 * nothing to report. Those need not run under them again. The file is only a cache: each
 * fingerprint is hashed with the conditions, so under others none matches. */
#pragma once

#include "support/bytes.h"
#include "support/table.h"

struct clean_runs {
  char *path;
  uint64_t seed;
  struct table old;
  struct bytes kept;
};

/* `conditions` is a hash of all else that the verdict depends on. */
struct clean_runs clean_runs_open(const char *path, uint64_t conditions);

/* An invocation with no fingerprint, which is 0, is never known. Any thread may ask. */
bool clean_runs_have(const struct clean_runs *runs, uint64_t fingerprint);

void clean_runs_keep(struct clean_runs *runs, uint64_t fingerprint);

/* Writes what was kept, and so forgets the rest. */
void clean_runs_close(struct clean_runs *runs);
