/* Marks the boundaries of the library's ordering comparisons, in the coverage variant. */
#pragma once

#include "pass/coverage/sites.h"

/* Adds their sites, which must be the module's last, and the code that notes which a run meets. */
void boundaries_insert(struct sites *sites, const functions_t *functions);
