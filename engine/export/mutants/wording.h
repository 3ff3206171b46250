/* Puts a mutant into words, from the source text around it. */
#pragma once

#include "engine/export/conditions.h"

/* The clause follows "Checks": "that trim() calls `free(copy)`", "trim() where `size < 4` is true".
 * It is null if the text is unknown. The words are those of the condition under which the mutated
 * code runs, or null. */
struct condition mutant_wording(struct sites *sites, uint32_t site, const char *function);
