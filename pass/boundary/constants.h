/* The numbers that test code passes straight to the library, or that its fakes hand back. Each is
 * loaded from wherever __symsan_use says, so that a changed one carries its labels. */
#pragma once

#include "pass/boundary/unit.h"

struct planned_constant {
  LLVMValueRef user;
  int index;
  LLVMValueRef literal, original;
};
typedef VEC(struct planned_constant) planned_constants_t;

planned_constants_t constants_plan(struct unit *unit);

/* Frees the plan. */
void constants_hook(struct unit *unit, planned_constants_t *plan);

/* Whether a run may give this argument any value. */
bool constant_may_change(struct unit *unit, LLVMValueRef call, int index);
