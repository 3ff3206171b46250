/* Cuts a suspect down to a small program with the same divergence. */
#pragma once

#include "engine/compare/comparer.h"

/* `deadline` is a value of clock_seconds, or INFINITY. */
void suspect_shrink(const struct comparer *comparer, struct suspect *suspect, double deadline);
