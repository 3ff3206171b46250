/* Tells whether the base revision has a fault too, by running its case there. */
#pragma once

#include "engine/compare/comparer.h"
#include "engine/triage/faults.h"
#include "engine/triage/options.h"

/* Gives each finding its age, where that can be told. `comparer` is null if no program differs. */
void faults_date(const struct base *base, const struct comparer *comparer,
                 const struct triage_options *triage, faults_t *faults);

/* Runs a candidate on the base, for a fault of this kind. With AGE_OLD, `place` receives where the
 * base has it, unless it is null. */
enum finding_age age_of_fault(const struct comparer *comparer, const struct triage_options *triage,
                              struct target_candidate candidate, const char *kind,
                              struct frame *place);
