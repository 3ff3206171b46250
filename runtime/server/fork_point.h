/* Announces inputs to the engine, and leaves a fork point at those that it wants.
 *
 * A test process goes through its test unchanged, and announces each input just before its first
 * use. A fork point is a copy of the process that stays there. Every runner descends from it, and
 * returns from the same announcement with a candidate. */
#pragma once

#include "runtime/base/input.h"

/* Returns null if the input stays as it is. Otherwise a run has begun, and the caller must put the
 * candidate in the input's place and label it (runtime/trace/tracer.h). A call costs a round trip
 * to the engine, so announce each input once. */
const struct candidate *fork_point_announce(const struct reached_input *input);
