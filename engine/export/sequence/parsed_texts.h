/* What a changed literal or file reaches in the midst of some test, it mostly reaches too when it
 * is just parsed and printed. That is a shorter test, and needs no program of its own. */
#pragma once

#include "engine/export/plan.h"

/* Adds such sequences for the texts of the plan's cases and of the sample, if they do anything that
 * those of shorter texts do not. */
void parsed_texts_add(struct export_plan *plan, const matched_cases_t *sample);
