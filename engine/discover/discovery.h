/* Finds the inputs of the recorded invocations: starts each again, and probes the inputs that it
 * reaches. Those that can wait are probed in slices, between which the search can work. */
#pragma once

#include "engine/discover/probe_cache.h"
#include "engine/discover/wanted_inputs.h"
#include "engine/execute/executors.h"

enum discovery_scope {
  DISCOVER_ALL,          /* at once */
  DISCOVER_WANTED,       /* only a driver's input, and those that the cases may belong to */
  DISCOVER_WANTED_FIRST, /* those at once, with all that the cache has; and the rest in slices */
};

struct discovery_options {
  enum discovery_scope scope;
  const cases_t *cases;
  const char *root;          /* origins are shown relative to it */
  size_t max_inputs;         /* later ones are skipped */
  struct probe_cache *cache; /* or null. The discovery closes it */
  /* With fewer tests than threads, each is started several times, for a part of its inputs. Each
   * part has the allowances of a whole test, so a few more inputs may be found. */
  bool splits;
};

struct discovery;

struct discovery *discovery_create(const struct executors *executors,
                                   struct discovery_options options);
/* All probes must have been collected. */
void discovery_destroy(struct discovery *discovery);

/* Probes what cannot wait, of the invocations that the list has gained since the last call. One
 * that cannot be looked into gives one skipped probe that stands for all its inputs. */
void discovery_probe(struct discovery *discovery, const invocations_t *invocations);

/* A slice of the rest: one thread may have it from discovery_claim until discovery_work returns. */
struct discovery_piece;

/* Null if all that is left has been claimed. */
struct discovery_piece *discovery_claim(struct discovery *discovery);
void discovery_work(struct discovery *discovery, struct discovery_piece *piece);

/* Works on all threads, for so many seconds or until nothing is left. */
void discovery_run(struct discovery *discovery, double seconds);

/* Starts each program that has not been yet. It tells of its sites as it starts, and the search
 * must know them all from the outset. */
void discovery_learn_sites(struct discovery *discovery);

/* Gives up the rest. Each invocation that had some left gives a probe with this reason. */
void discovery_stop(struct discovery *discovery, enum skip_reason reason);

/* The probes since the last call, by their inputs' ranks. `unfinished` receives the invocation that
 * later ones will go on with; or null if there will be none. */
probes_t discovery_collect(struct discovery *discovery, const struct invocation **unfinished);
