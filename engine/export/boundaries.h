/* Coverage does not notice `<` turned into `<=`; a test with the value on the boundary does. So the
 * coverage variant has a SITE_BOUNDARY for each side of each ordering comparison in the library,
 * and the solver is asked for inputs that reach those which no test does. */
#pragma once

#include "engine/corpus/store.h"
#include "engine/export/goals.h"
#include "engine/export/options.h"
#include "support/table.h"

/* Returns new cases, near to the seeds or to their targets' unchanged inputs, which end normally
 * and reach boundaries whose goal keys are not in `reached`. Others reach what only a seed with a
 * fault does, or the `weak` goals by calls that succeed. The same seeds give the same cases. */
cases_t boundaries_find(const struct export_options *options, const target_candidates_t *seeds,
                        const struct table *reached, const goals_t *weak);
