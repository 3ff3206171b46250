/* The engine's side of the failure log, which it shares with a runner; see protocol/failures.h. */
#pragma once

#include "engine/execute/run_options.h"

/* Before a run. */
void failure_log_plan(struct failure_log *shared, const struct run_options *options,
                      bool is_sequence);

/* After it: copies and checks what the runner wrote. Returns `copy`. */
const struct failure_log *failure_log_copy(struct failure_log *copy,
                                           const struct failure_log *shared, bool has_listed);
