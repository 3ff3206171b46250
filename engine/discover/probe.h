/* A probe is a traced run of an unchanged input. It shows whether the input reaches the library,
 * which of its bytes must stay as they are, and how soon a changed run can end. */
#pragma once

#include "engine/execute/executor.h"
#include "engine/execute/trace_copy.h"

struct probe {
  struct target *target; /* the probe owns it, and its input */
  struct skip skip;
  /* It is a message, an expected value, the name of an input file or the like. `skip` says why. */
  bool is_no_input;
  size_t order; /* among the inputs of its invocation */
  /* Hashes. Inputs share the first if the same calls take the same directions with them, and the
   * second if the test also makes those calls from the same places. */
  uint64_t path, context;
  VEC(uint64_t)
  sites; /* the hashes of those that the run passed, if the input reaches the library */
};

typedef VEC(struct probe) probes_t;

/* What the probes of one invocation share. */
struct probing {
  struct executor *executor;
  const struct sandbox *sandbox;
  struct trace_copy trace; /* only a buffer to reuse */
  uint64_t spent;          /* the cost of following literals further than is usual */
};

/* Fills in the probe, the rules and family of its target, and the pins of its input. */
void probe_run(struct probe *probe, struct probing *probing);

void probe_free(struct probe *probe);
