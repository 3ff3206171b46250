/* Chooses the few accessors that say most about each object. */
#pragma once

#include "engine/export/draft/draft.h"
#include "engine/export/probe/values.h"

/* `is_on` has a flag for each line. Clears those of the accessors that are not worth their place.
 */
void accessors_choose(const struct draft *draft, const struct probed_values *values,
                      uint8_t *is_on);

/* Sets the flags of the group that this line is in; or its own, if it is in none. */
void group_set(const struct draft *draft, uint8_t *is_on, size_t line, bool value);
