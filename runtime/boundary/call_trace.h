/* Writes the log of protocol/call_trace.h. Call the functions below only while `call_trace` is set.
 */
#pragma once

#include "protocol/boundary.h"
#include "protocol/call_trace.h"

#include <stdbool.h>

/* Null unless this run writes a call trace. */
extern struct call_trace *call_trace __attribute__((visibility("hidden")));

/* Starts recording, if this is the sanitizer variant. */
void call_trace_begin(struct call_trace *log);

void call_trace_input(void);
void call_trace_call(const struct call_site *site, const void *target, const void *caller,
                     const uint64_t *arguments);
void call_trace_return(uint32_t kind, uint64_t result);

/* A test function, whose locals lie in [low, high), has been entered. */
void call_trace_enter(uintptr_t low, uintptr_t high, bool is_case);
/* The test function with this frame is returning. */
void call_trace_leave(uintptr_t frame);
