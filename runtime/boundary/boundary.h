/* The boundary between test code and the library, as the rest of the runtime sees it. */
#pragma once

#include "protocol/calls.h"
#include "runtime/export.h"

#include <stdbool.h>
#include <stddef.h>

/* Whether this thread runs test or framework code, or system code on its behalf. It is false in a
 * program that has no test code. */
extern EXPORTED THREAD_LOCAL bool __symsan_in_test;

/* Calls begun in this run. */
extern EXPORTED uint32_t __symsan_call_count;

/* Makes the hooks in test code live, so that literals are offered at their first use. Until then
 * they change nothing, and cost next to nothing. */
void boundary_enable(void);

/* Starts a run: zeroes the log's summary, and from now on follows its rules. It is called for every
 * run, up to a million times a second. `input` stays valid throughout the run. */
void boundary_begin(struct call_log *log, const uint8_t *input, size_t size);
