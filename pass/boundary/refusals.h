/* The data of test code that cannot be changed, for how or where it is defined. Each piece is
 * announced at its first use with the reason, so that none is passed over in silence. */
#pragma once

#include "pass/boundary/objects.h"

struct planned_refusal {
  LLVMValueRef before; /* the instruction that uses it */
  LLVMValueRef literal;
};
typedef VEC(struct planned_refusal) planned_refusals_t;

/* The globals that are no `struct test_object`, such as those of another source file. */
planned_refusals_t refusals_plan_globals(struct unit *unit);

/* What is left of an object once its inputs are planned. `is_table` says that it has some. */
void refusals_plan_object(struct unit *unit, const struct test_object *object, bool is_table,
                          planned_refusals_t *plan);

/* Frees the plan. */
void refusals_hook(struct unit *unit, planned_refusals_t *plan);
