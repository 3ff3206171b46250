/* Tells the user what was exported, what that reaches, and what was not exported. */
#pragma once

#include "engine/export/plan.h"

void export_summarise(const struct export_plan *plan, struct bytes *summary);
