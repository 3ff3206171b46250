/* Writes the log of protocol/outcomes.h, for the calls of the thread that began the run. */
#pragma once

#include "protocol/boundary.h"
#include "protocol/outcomes.h"
#include "runtime/base/export.h"

#include <stdbool.h>

/* Call the functions after the first only while this is true. */
extern THREAD_LOCAL bool outcomes_are_logged __attribute__((visibility("hidden")));

/* Starts to log, if the log's plan says so. `end` ends the run, at an outcome that is not expected.
 */
void outcomes_begin_run(struct outcome_log *log, const struct observable_table *table,
                        void (*end)(void));

/* `target` is null unless the call is indirect. */
void outcomes_begin_call(const struct call_site *site, const void *target,
                         const uint64_t *arguments);
void outcomes_end_call(bool has_returned, uint64_t result);

/* A step of a sequence is about to get its arguments. */
void outcomes_note_step(uint32_t step);
/* What this file holds after each of the step's calls is part of their outcome. */
void outcomes_follow_file(int fd);

/* Any thread may call it at any time. `is_clean` says that the run did not end by a signal. */
void outcomes_end_run(bool is_clean);
