/* Gates: --min-lines, --min-branches, --no-drop and --no-differences. Those on coverage compare
 * percentages, so adding or removing code does not trip them by itself. */
#pragma once

#include "model/results.h"

/* Conditions on the coverage of the suite and the cases together. Zero turns one off. */
struct gates {
  double min_line_percent, min_branch_percent;
  bool no_drop; /* from the nearest recorded ancestor */
  bool no_differences;
};

/* After report_history: fills in the results' gates, and returns whether all passed. One shard of
 * several is not judged; the merge is. */
bool report_gates(struct results *results, const struct gates *gates);
