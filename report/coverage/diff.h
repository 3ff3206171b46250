/* Finds the lines that changed since a git revision, for --diff. */
#pragma once

#include "model/results.h"

/* Fills in the results' changes, which are the lines of the checkout, above their root too,
 * that differ between the work tree and its last common ancestor with `revision`. If git only
 * lacks that, there are no changes and a warning. */
char *report_changes(struct results *results, const char *revision);
