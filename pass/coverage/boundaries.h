/* Marks the boundaries of the library's ordering comparisons, in the coverage variant. */
#pragma once

#include "pass/coverage/sites.h"

/* Adds their sites, which must be the module's last, and the code that notes which a run meets. */
typedef VEC(LLVMValueRef) boundaries_t; /* comparisons, and `ret`s */

/* They are found before mutants hide them, and inserted afterwards, or they would hide a branch's
 * comparison from its mutants. Inserting frees the list. */
boundaries_t boundaries_find(const struct sites *sites, const functions_t *functions);
void boundaries_insert(struct sites *sites, boundaries_t *boundaries);
