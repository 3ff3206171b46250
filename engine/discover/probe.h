/* Finds out from one traced run, with nothing changed, whether an offer is worth exploring and what
 * a changed run must respect. */
#pragma once

#include "engine/execute/executor.h"
#include "engine/execute/trace_copy.h"

/* Fills in the input's pins, rules, family and path, or its reason to be skipped. False if it is no
 * input at all, such as a message, an expected value or the name of an input file. */
bool probe_input(const struct workspace *workspace, struct input *input, struct trace_copy *trace);
