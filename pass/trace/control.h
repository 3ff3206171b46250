/* Traces br, switch and indirectbr, which is where path constraints are recorded. */
#pragma once

#include "pass/trace/body.h"

void trace_jump(struct body *body);
