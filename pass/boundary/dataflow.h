/* Data-flow analysis of one literal: follows its address through a unit's test code. */
#pragma once

#include "pass/boundary/flow.h"

/* `starts` are values that hold the literal's address. For a literal in a table, they are the loads
 * from its column, which may also give another row's address, and `lengths` are the loads from the
 * column of lengths. Otherwise `lengths` is null. Call lengths_scan_unit first. */
struct flow dataflow_analyse(struct unit *unit, const struct content *content,
                             const values_t *starts, const values_t *lengths);
