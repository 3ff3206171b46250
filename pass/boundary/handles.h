/* Finds the strings, arrays and tables of a unit's test code, and gives each use of one a handle:
 * an instruction that yields its address, which a hook can then take the place of.
 *
 *   call @parse(ptr getelementptr (@.str, 2))      %h = freeze ptr @.str
 *                                                  %p = getelementptr %h, 2
 *                                                  call @parse(ptr %p)
 */
#pragma once

#include "pass/boundary/objects.h"

/* Returns the unit's objects, each with its handles. */
objects_t handles_insert(struct unit *unit);

/* Removes the handles that no hook has replaced, and frees the list. */
void handles_remove(objects_t *objects);
