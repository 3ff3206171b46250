/* Finds the inputs of the recorded invocations: starts each again, and probes every input that it
 * reaches. */
#pragma once

#include "engine/discover/probe.h"
#include "engine/execute/executors.h"
#include "support/table.h"

struct discovery_options {
  const char *root;         /* origins are shown relative to it */
  size_t max_inputs;        /* later ones are skipped */
  const struct table *keys; /* of the only inputs to probe; null for all */
};

/* An invocation that cannot be looked into gives one skipped probe that stands for all its inputs.
 */
probes_t discover_inputs(const struct executors *executors, const invocations_t *invocations,
                         const struct discovery_options *options);
