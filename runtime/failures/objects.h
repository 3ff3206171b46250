/* The test's objects, and how it destroys them. After a failure the test's own check would end it,
 * so we destroy the failed call's objects in its place, with the calls that it makes when nothing
 * fails. An address is an object once a call has returned it, written it out, or had it as its
 * first argument. So storage that the failed call was to initialise is none. */
#pragma once

#include "protocol/boundary.h"
#include "protocol/failures.h"

#include <stdbool.h>

/* A call from test code into the library. */
struct followed_call {
  const struct call_site *site;
  const uint64_t *arguments;
  uint64_t release; /* the function, if it ends its object; otherwise 0 */
  uint32_t number;  /* 0 before a run */
};

/* With `learns`, the run fills in the guide's releases; otherwise it follows them. */
void objects_begin_run(struct failure_guide *guide, bool learns);

void objects_begin_call(const struct followed_call *call);
void objects_end_call(uint64_t result);

/* Destroys the latest call's objects as the test does after call number `after_call`. The stack
 * below `frame` is gone. Returns whether it destroyed any. The leak checker takes all its arguments
 * for held.
 */
bool objects_destroy(uint32_t after_call, uintptr_t frame);
