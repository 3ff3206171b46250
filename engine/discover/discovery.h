/* Finds the inputs of the recorded invocations: starts each again, and probes every input that it
 * reaches. */
#pragma once

#include "engine/discover/probe_cache.h"
#include "engine/execute/executors.h"
#include "support/table.h"

struct discovery_options {
  const char *root;          /* origins are shown relative to it */
  size_t max_inputs;         /* later ones are skipped */
  const struct table *keys;  /* of the only inputs to probe; null for all */
  struct probe_cache *cache; /* or null, as it must be with `keys` */
  /* With fewer tests than threads, each is started several times, for a part of its inputs. Each
   * part has the allowances of a whole test, so a few more inputs may be found. */
  bool splits;
};

struct discovery;

struct discovery *discovery_start(const struct executors *executors,
                                  struct discovery_options options);

/* Probes the invocations that the list has gained since the last call. One that cannot be looked
 * into gives one skipped probe that stands for all its inputs. */
void discovery_probe(struct discovery *discovery, const invocations_t *invocations);

/* Frees the discovery, and returns its probes in the order of the invocations. */
probes_t discovery_finish(struct discovery *discovery);
