/* Tells a library's leak from a test's. A test that leaves early, or cleans up only what its own
 * input needs, loses blocks between calls. A library loses them during a call. */
#pragma once

#include "engine/execute/executor.h"
#include "model/observation.h"

/* The leaks whose blocks were lost during one of the first `calls` calls. */
sanitizer_reports_t leaks_of_library(struct executor *executor, const struct target *target,
                                     const struct bytes *candidate, uint32_t calls);
