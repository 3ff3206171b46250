/* Settles a draft by running its probe: which of its optional lines stay, which values are the same
 * in every build, and which goals the test then reaches. */
#pragma once

#include "engine/export/probe/settler.h"

/* Fills in the test's values and goals, and removes the lines that it does without. */
struct refusal settle_test(const struct settle_request *request, struct test *test);
