/* Makes differences of suspects: one for each cause, cut down, and seen again in new processes. */
#pragma once

#include "engine/compare/comparer.h"

/* A difference, whose `case_path` is not filled in, and the target that runs its `input`. */
struct shown_difference {
  struct difference difference;
  struct target *target;
};

typedef VEC(struct shown_difference) shown_differences_t;

/* It changes and reorders the suspects. */
shown_differences_t differences_settle(const struct comparer *comparer, suspects_t *suspects);
