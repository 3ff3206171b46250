/* For --changed-only: the functions that have changed since a revision. */
#pragma once

#include "engine/export/plan.h"
#include "model/results.h"

/* Makes the goals outside them known, and gives up the new findings there. */
void scope_restrict(struct export_plan *plan, const struct changes *changes);
