/* The stored cases were kept for their coverage, and few have the values that tell a mutant from
 * the library: a second digit, a key that is found. So they are changed at random, for one function
 * at a time, and a variation that takes a new path through it is tried on its mutants. */
#pragma once

#include "engine/execute/inventory.h"
#include "engine/export/mutants/killers.h"

/* Looks for killers of the wanted mutants that have none yet, and adds their cases to the plan. It
 * starts from the search's programs. The number of threads changes nothing. */
void variations_try(struct export_plan *plan, const struct killer_search *search,
                    const struct inventory *inventory, struct killer *killers);
