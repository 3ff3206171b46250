/* A text of ours that ends up as the format of printf or scanf can make that fault. This is the
 * library's doing if it takes mere data for a format, and ours if a format is what it asks for. */
#pragma once

#include "engine/triage/calls/trial.h"

/* Whether the fault needs a `%` in a text that is meant as a format: the parameter or its function
 * is named so, or the library passes arguments after it. The trial's own sequence must have been
 * the last to run, and is so again afterwards. */
bool formats_explain_fault(struct trial *trial);
