/* A sequence's own steps are followed by releases, and a run shows which of those are due. A test
 * needs more than that where its last call does not end as in that run: in the last round of a loop
 * over failures, and once a fault has been mended. */
#pragma once

#include "engine/api/sequence.h"
#include "engine/execute/executor.h"

/* Whether the last own step may fail in a loop: it returns another result with the failure than
 * without, and all that it gives only without is one that a C function releases. */
bool endings_allow_loop(const sequence_t *sequence, size_t own_count, bool is_cxx,
                        const struct sequence_log *failed, const struct sequence_log *plain);

/* If the log ends within the last own step, adds the releases of what was made before it. An object
 * that this call might come to own is left out. */
void endings_add_after_fault(struct executor *executor, const struct target *target,
                             const sequence_t *sequence, size_t own_count,
                             struct sequence_log *log);
