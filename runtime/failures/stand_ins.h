/* What is called in place of a function that is to fail. */
#pragma once

#include "protocol/failures.h"

#include <stdbool.h>

/* False for `new` in a program that does not export a way to throw std::bad_alloc. */
bool stand_in_exists(const struct fallible *fallible);

/* It is good for the one call that follows, and takes the arguments of `real`. */
void *stand_in_for(const struct fallible *fallible, void *real, const struct failure_plan *plan);
