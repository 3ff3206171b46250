/* Finds a function's local arrays and tables that start with constant content. */
#pragma once

#include "pass/boundary/objects.h"

/* Adds them to `objects`, and the instructions that initialise them to the set `fills`. */
void locals_find(struct unit *unit, const values_t *instructions, objects_t *objects,
                 struct table *fills);
