/* A trace follows a line of code only so far, so in a long input it never gets to the bytes that
 * come late. An entry whose first trace was *cut short* in this way is traced again through
 * *windows*: only a hundred bytes or so get labels, which keeps those traces as cheap as the first.
 */
#pragma once

#include "engine/corpus/corpus.h"
#include "engine/execute/trace_copy.h"
#include "support/rng.h"

bool windows_are_needed(const struct entry *entry, const struct trace_copy *first_trace);

/* For the entry's next trace. All zero if that is of the whole input. */
struct trace_window windows_next(const struct entry *entry, struct rng *rng);

/* Whether a trace without a limit for each line would take too long. */
bool windows_are_only_way(const struct entry *entry);

/* Whether its next trace should not wait for chance. `reward` is what the last one earned. */
bool windows_go_on(const struct entry *entry, double reward);
