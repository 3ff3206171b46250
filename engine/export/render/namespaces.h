/* Spells names as briefly as the original test does. */
#pragma once

#include "support/bytes.h"

/* Takes the scopes out of the code that the original's `using namespace` lines make needless. With
 * `repeats`, the code starts with those that it then needs. */
void namespaces_follow(const char *original, bool repeats, struct bytes *code);
