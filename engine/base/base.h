/* Builds today's test programs and drivers once more, with the library as it was at the revision
 * that --diff names. protocol/base.h says how. It writes only to a directory of its own. */
#pragma once

#include "engine/base/literals.h"
#include "model/invocation.h"
#include "model/results.h"
#include "protocol/base.h"
#include "support/pool.h"
#include "support/table.h"

struct base_request {
  const char *root, *build;
  const char *directory; /* to build in. It is emptied first, and removed by base_free */
  const struct changes *changes;
  const invocations_t *invocations;
  struct pool *pool;
};

enum base_state {
  BASE_IS_SAME, /* the program has none of the changed code */
  BASE_IS_BUILT,
  BASE_HAS_FAILED,
};

struct base {
  char *directory;
  struct table states; /* for the hash of a program's path */
  size_t built_count, failed_count;
  strings_t modules[REVISION_COUNT]; /* the sanitizer variants of all that is compared */
  struct table changed_files;        /* hashes of the paths of those that the compiler reads */
  strings_t test_files;              /* the sources and headers of the test code */
  strings_t seen_files;              /* those, and all that they or the drivers include */
  struct changed_literals literals;
  strings_t warnings;
};

struct base base_build(const struct base_request *request);
/* Builds nothing, and describes today's programs as both revisions, for their outcomes to be
 * logged. It needs neither the request's directory nor its changes. */
struct base base_of_today(const struct base_request *request);
void base_free(struct base *base);

enum base_state base_state_of(const struct base *base, const struct invocation *invocation);
