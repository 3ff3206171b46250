/* A probe walk is one start of an invocation, which probes some of the inputs that it passes. It
 * may be left waiting, and taken up by another thread. */
#pragma once

#include "engine/discover/probe.h"
#include "engine/discover/wanted_inputs.h"
#include "engine/execute/executors.h"

/* The caller fills in the plan, and leaves the rest zero. */
struct probe_walk {
  const struct invocation *invocation;
  const char *root;                   /* origins are shown relative to it */
  size_t part, parts;                 /* it takes one part of the inputs, by their keys */
  const struct table *known;          /* the keys of inputs to leave out */
  const struct wanted_inputs *wanted; /* the only ones to probe; null for all */
  size_t named_left;                  /* it ends after so many inputs that `wanted` names */
  size_t room;                        /* and fails after so many of any */

  probes_t probes;     /* the caller's to take */
  struct table seen;   /* the keys so far. Their count is the `order` of the last */
  struct skip failure; /* why there may be more inputs than it has passed */

  struct test_process *process;
  struct probing probing;
  uint64_t literal_sum;
};

/* Goes on until that time, and finishes the probe that is under way. Returns false at the end. */
bool probe_walk_go_on(struct probe_walk *walk, const struct executors *executors, double until);

/* Ends its process. It leaves the probes and the failure. */
void probe_walk_end(struct probe_walk *walk);

/* A skipped probe of the program's file, which reports list in place of the inputs that could not
 * be found. */
struct probe probe_stand_in(const struct invocation *invocation, struct skip skip);
