/* Puts queries about a trace to the solver, and turns its answers into candidates. */
#pragma once

#include "engine/execute/trace_copy.h"
#include "jigsaw/jigsaw.h"
#include "model/input.h"

/* The candidate that a trace is of. */
struct traced_candidate {
  const struct input *input;
  struct bytes bytes; /* its own, and then its tail; see input_tail_size */
  size_t length;      /* without that */
};

/* What the solver is asked about one trace. */
struct path_queries {
  VEC(label_t) constraints;
  VEC(struct query) queries; /* in order of their prefix */
};

/* Takes the trace of a run of the candidate, whose bytes have no tail until then. */
void answers_load_trace(struct traced_candidate *traced, const struct trace *trace,
                        struct trace_copy *copy);

/* Gives one answer for each query. None changes a byte that is pinned or frozen. */
struct answer *answers_solve(struct jigsaw *solver, const struct traced_candidate *traced,
                             const struct trace_copy *copy, const struct path_queries *asked,
                             uint64_t seed, uint64_t work_limit);

/* False if the answer gives no candidate that fits the input. */
bool answers_apply(const struct traced_candidate *traced, const struct answer *answer,
                   struct bytes *candidate);

/* Resizes a candidate. New bytes are letters, which end no text and few formats. */
void answers_grow(struct bytes *bytes, size_t size);

/* From the first byte that an answer changes to the last. With no change, `first` is past any
 * input. */
struct patched_range {
  uint32_t first, end;
};

struct patched_range answer_range(const struct answer *answer);
