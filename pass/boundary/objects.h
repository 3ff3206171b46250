/* The objects of test code that may hold inputs: strings, arrays and tables, global or local. */
#pragma once

#include "pass/boundary/unit.h"
#include "support/bytes.h"

struct test_object {
  LLVMValueRef address;     /* a global or an alloca */
  LLVMValueRef initializer; /* a constant; for a local array, the equal of what is stored in it */
  LLVMValueRef last_fill;   /* of a local, the instruction that completes its initialisation */
  values_t handles;         /* one for each use, in source order; see handles.h */
};
typedef VEC(struct test_object) objects_t;

bool object_is_string(LLVMValueRef global);

/* Whether a global is defined here, and is test code's own. */
bool object_is_test_data(struct unit *unit, LLVMValueRef global);

/* Whether a global of test code starts out as text or an array of integers, or holds or leads to
 * one. */
bool object_holds_data(struct unit *unit, LLVMValueRef global);

/* Where the object is in the source, with the function that these handles are in, or "". */
struct source_place object_place(struct unit *unit, const struct test_object *object,
                                 const values_t *handles);
