/* Writes out the code of a step: the test's own tokens, with the case in the place of the input and
 * with the draft's names for variables. */
#pragma once

#include "engine/export/recorded/source/steps.h"

/* Lines that the code needs, such as those that make a file, are added first. */
const char *spell(struct route *route, const struct route_step *step, struct token_span span);
