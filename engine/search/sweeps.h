/* Some faults of new calls need a state that adds no coverage, and do not crash: a container that
 * is exactly full, a cycle, an object's own text, a path that names no file. A *sweep* brings one
 * about on purpose, from calls that are known to work, and runs that under the sanitizers. Each is
 * made once for the functions that it concerns. */
#pragma once

#include "engine/search/sequences/values.h"
#include "engine/search/task.h"

/* Draws calls from the test sequences and the mutator's donors, while BUDGET_SWEEP lasts. */
void sweeps_run(struct task *task, const struct sequence_mutator *mutator);

/* Where the trace of a sequence shows that the library used some of its data as a format, tries
 * directives there that read and print, but none that writes. */
void sweeps_try_formats(struct task *task, const struct bytes *traced,
                        const struct trace_copy *trace);
