/* A probe is one traced run of an unchanged input. It shows whether the input reaches the library,
 * which of its bytes must stay as they are, and how soon a changed run can end. */
#pragma once

#include "engine/execute/executor.h"
#include "engine/execute/trace_copy.h"

struct probe {
  struct target *target; /* the probe owns it, and its input */
  struct skip skip;
  uint64_t path;       /* a hash that inputs share if they take the same path through the library */
  VEC(uint32_t) sites; /* that the run passed, if the input reaches the library */
};

typedef VEC(struct probe) probes_t;

/* Fills in the probe, the rules and family of its target, and the pins of its input. False if that
 * is no input at all, such as a message, an expected value or the name of an input file. `trace` is
 * only a buffer to reuse. */
bool probe_run(struct probe *probe, struct executor *executor, const struct sandbox *sandbox,
               struct trace_copy *trace);

void probe_free(struct probe *probe);
