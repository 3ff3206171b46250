/* Runs one program at both revisions. Each target whose program has changed gets a *twin*: a target
 * for the same input, which runs the base. Any thread may use a comparer. */
#pragma once

#include "engine/compare/hunks.h"
#include "engine/compare/observables.h"
#include "engine/compare/outcomes.h"
#include "engine/execute/executors.h"
#include "engine/execute/inventory.h"

struct comparer {
  const struct base *base;
  const struct executors *executors;
  struct observables observables;
  struct hunks hunks;
  VEC(struct target *) twins;
  struct table twin_of; /* for a target's address, its twin's */
  size_t unreached;     /* inputs that the tests do not get as far as with the base */
  bool snapshots;
};

struct comparer_request {
  const struct base *base;
  const struct executors *executors;
  const struct inventory *inventory; /* calibrated */
  const struct changes *changes;
  const char *root;
  bool snapshots;
};

struct comparer *comparer_create(const struct comparer_request *request);
/* After the executors have stopped. */
void comparer_destroy(struct comparer *comparer);

/* Null if the target cannot be compared, or need not be. */
struct target *comparer_twin(const struct comparer *comparer, const struct target *target);

struct compared_program {
  struct target *target; /* today's, which has a twin */
  const struct bytes *bytes;
  uint32_t max_calls; /* or 0 for the target's own limit */
  bool logs_arguments;
  /* Each run gets a new test process, with its own addresses, seeds and time. */
  bool is_fresh;
};

/* Replaces the runs, and leaves no controls. Returns today's, as executor_run does. */
struct run comparer_run(const struct comparer *comparer, struct compared_program program,
                        struct compared_runs *compared);

void comparer_run_controls(const struct comparer *comparer, struct compared_program program,
                           struct compared_runs *compared);

/* A program on which the revisions seem to differ. */
struct suspect {
  struct target *target;
  struct bytes bytes;
  uint64_t key; /* of the divergence */
  hunk_set_t hunks;
  size_t calls; /* up to the one that differs */
};

typedef VEC(struct suspect) suspects_t;

void suspects_free(suspects_t *suspects);
