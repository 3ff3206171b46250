/* Puts a divergence into words: the call with its arguments, and its outcome at each revision. The
 * caller frees the texts. */
#pragma once

#include "engine/compare/observables.h"
#include "engine/compare/outcomes.h"

/* "price(int)", as findings name it; "main" for a program with no test code. */
char *describe_callee(const struct observables *observables, uint32_t callee);

/* "price(20417)". The run must have logged its arguments. */
char *describe_call(const struct observables *observables, const struct outcomes *outcomes,
                    size_t call);

/* "14", "error->line = 3", "throws std::out_of_range", "prints \"ok\"", "exits with 2" */
char *describe_outcome(const struct observables *observables, const struct compared_runs *compared,
                       enum revision_number revision, struct divergence divergence);
