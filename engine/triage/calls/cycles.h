/* Objects with counted references can be made to hold each other. Most libraries leave it to their
 * callers not to do so, but some look for such a cycle, and then each function may be meant to. */
#pragma once

#include "engine/triage/calls/trial.h"

/* Whether another function, in the place of the trial's last call, goes round the cycle and then
 * fails cleanly, and does not fail without the cycle. */
bool cycles_are_expected(struct trial *trial);
