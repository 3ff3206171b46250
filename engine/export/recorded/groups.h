/* Turns the steps that may be needless into groups as draft.h has them, which can each be left out.
 */
#pragma once

#include "engine/export/draft/draft.h"

/* At first each such step is a GROUP_SETUP of its own, whatever uses its variables. Those that
 * share a variable are joined; and if a needed line uses one or lies between them, they are needed
 * too. */
void groups_settle(struct draft *draft);
