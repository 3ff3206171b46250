/* Finds the strings, arrays and tables of a unit's test code, and gives each use of one a handle:
 * an instruction that yields its address, which a hook can then take the place of.
 *
 *   call @parse(ptr getelementptr (@.str, 2))      %h = freeze ptr @.str
 *                                                  %p = getelementptr %h, 2
 *                                                  call @parse(ptr %p)
 */
#pragma once

#include "pass/boundary/unit.h"
#include "support/bytes.h"

struct object {
  LLVMValueRef address;     /* a global or an alloca */
  LLVMValueRef initializer; /* a constant; for a local array, the equal of what is stored in it */
  LLVMValueRef last_fill;   /* of a local, the instruction that completes its initialisation */
  values_t handles;         /* in the order of the source */
};
typedef VEC(struct object) objects_t;

objects_t objects_find(struct unit *unit);

/* Removes the handles that are left. */
void objects_release(objects_t *objects);

bool object_is_string(LLVMValueRef global);

/* Whether a global is defined here, and is test code's own. */
bool object_is_test_data(struct unit *unit, LLVMValueRef global);

/* Where the object is in the source, with the function that these handles are in, or "". */
struct place object_place(struct unit *unit, const struct object *object, const values_t *handles);
