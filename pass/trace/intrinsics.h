/* Traces calls of intrinsics. Those in intrinsics.def and x86_64_intrinsics.def keep their labels;
 * any other is counted as a loss. */
#pragma once

#include "pass/trace/body.h"

/* Returns false, and does nothing, if the current call is of an ordinary function. */
bool trace_intrinsic(struct body *body);
