/* Tells a library's leak from a test's. A test that leaves early, or cleans up only what its own
 * input needs, drops blocks between calls; a library drops them during one. */
#pragma once

#include "engine/execute/executor.h"
#include "engine/judge/sanitizer.h"

/* The blocks that were dropped during one of the first `calls` calls, as far as a few runs of the
 * sanitizer variant show. */
alarms_t leaks_of_library(struct executor *executor, struct input *input,
                          const struct bytes *candidate, uint32_t calls);
