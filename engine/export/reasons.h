/* Gives each test its reason: a goal that it reaches and that is the reason of no other test. That
 * is put into words twice, as its `purpose` for a comment and its `circumstance` for a name. */
#pragma once

#include "engine/export/plan.h"

void reasons_assign(struct export_plan *plan);
