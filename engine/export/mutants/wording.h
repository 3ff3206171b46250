/* Puts a mutant into words, from the source text around it. */
#pragma once

#include "engine/export/conditions.h"

/* The clause follows "Fails if FUNCTION": "leaves out `free(copy)`", "overlooks that `size < 4` is
 * true". The words are those of the condition under which the mutated code runs, or null. */
struct condition mutant_wording(struct sites *sites, uint32_t site);
