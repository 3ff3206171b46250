/* Chooses the cases to keep: few, and together reaching all that any candidate adds to the suite.
 * The coverage variant decides, since its directions are the branches that gcov counts. */
#pragma once

#include "engine/discover/suite.h"
#include "engine/search/search.h"
#include "engine/store/store.h"

/* Adds the chosen candidates to `kept`, and leaves their gcov data in SCRATCH/cases. Of equals, the
 * earlier wins. An input whose coverage variant cannot be run keeps all of its candidates. A stored
 * case goes only when a normal run shows that it adds nothing. */
void minimise_cases(const struct workspace *workspace, const struct suite *suite,
                    const inputs_t *inputs, const seeds_t *candidates, cases_t *kept);
