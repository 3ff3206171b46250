/* Finds the relations that a unit's tests assert, and hooks them as protocol/properties.h says:
 *
 *   %c = call i32 @strcmp(ptr %back, ptr %text)    call @__symsan_compare(@comparison, %back, ...)
 *                                                  %c = call i32 @strcmp(ptr %back, ptr %text)
 *
 * Where a helper or a framework's template compares, the test's call of it names the relation. */
#pragma once

#include "pass/boundary/unit.h"

struct property_plan;

/* Call it while the code is still as clang made it. */
struct property_plan *properties_plan(struct unit *unit);

/* Call it after literals_hook, whose values it passes on, and before calls_hook, whose hooks must
 * lie inside these. Frees the plan. */
void properties_hook(struct unit *unit, struct property_plan *plan);
