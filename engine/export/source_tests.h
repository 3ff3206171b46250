/* A case that has no script, or only a weak one, becomes a C or C++ function: its program is
 * recorded and printed, and the test is kept if it then builds and passes. */
#pragma once

#include "engine/export/plan.h"

/* Returns null, or a message. */
char *export_source_tests(struct export_plan *plan);
