/* Finds the values that put a traced condition on its boundary, or right beside it. */
#pragma once

#include "protocol/expr.h"
#include "support/alloc.h"

/* An operand of a comparison, and a value that it does not have yet. */
struct boundary_value {
  label_t label;
  uint64_t value;
};

typedef VEC(struct boundary_value) boundary_values_t;

boundary_values_t boundary_values(const struct exprs *exprs, label_t condition);
