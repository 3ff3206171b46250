/* Writes the tests as sources, each with its scripts. A source is first built and run as it is to
 * be written, and what fails there is mended or refused. */
#pragma once

#include "engine/export/plan.h"

/* Returns null, or a message. */
char *export_source_tests(struct export_plan *plan, strings_t *warnings);
