/* Finds the goals that no test should have. One that reaches `assert(false)` misuses the library,
 * though this build lets it, and one that asks for the library's version fails at each release. */
#pragma once

#include "engine/export/plan.h"

void off_limits_leave_out(struct export_plan *plan);
