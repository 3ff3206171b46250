/* The first stage: constraint propagation. It narrows each variable's domain and each node's
 * abstract value to what the atoms allow. That solves any condition on a single byte, and refutes
 * many others. */
#pragma once

#include "jigsaw/stages/problem.h"

/* The other stages rely on this having run: each start value is then in its domain, and the graph
 * is evaluated. */
enum sat_result stage_propagate(struct problem *problem);
