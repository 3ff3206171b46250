/* The rows of protocol/input_kinds.def, by the number that a test process sends or by the name
 * that is stored with a case. */
#pragma once

#include "model/input.h"

/* Both return null if there is no such kind. */
const struct input_kind *input_kind_numbered(unsigned number);
const struct input_kind *input_kind_named(const char *name);
