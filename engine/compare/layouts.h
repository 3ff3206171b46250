/* Turns the type of a function into its observables; protocol/outcomes.h says what those are. */
#pragma once

#include "engine/compare/visible.h"
#include "protocol/outcomes.h"

struct named_observable {
  struct observable observable;
  uint64_t key;            /* the same in both revisions, even if a parameter has been renamed */
  size_t parameter;        /* its index, unless it is of the result */
  char *name;              /* as source: "" for the result, "*count", "error->line" */
  const struct type *type; /* of the value or its elements; null for a container's */
};

struct function_layout {
  VEC(struct named_observable) observables;
  unsigned words; /* that its arguments take */
};

struct function_layout layout_of_function(const struct function *function,
                                          const struct visible *visible);
void function_layout_free(struct function_layout *layout);
