/* Finds the largest pieces of the code under test that nothing reaches, and says what would reach
 * each. A piece is a function that is never entered, or a run of lines in one that is. */
#pragma once

#include "model/results.h"

/* A linkage name as people write it. The caller frees it. */
typedef char *demangler(const char *name);

/* Fills in the results' `uncovered` from their files, public functions and hard branches. */
void report_uncovered(struct results *results, demangler *demangle);
