/* Decides which steps of a route a draft has: those with the selected calls, and those that give
 * their variables the values that they had. */
#pragma once

#include "engine/export/recorded/source/steps.h"

/* Sets the steps' uses, and replaces the arguments that have to be written from the recording.
 * False if a needed step depends on something else that the draft cannot have. */
bool route_slice(struct route *route);

/* Whether the step makes this recorded call. */
bool step_has_call(const struct route_step *step, size_t call);

/* A later statement of the test's that undoes what the step sets, as `set_hooks(NULL)`; or null. */
const struct statement *step_undoing(const struct route *route, const struct route_step *step);
