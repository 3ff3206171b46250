#include "pass/boundary/objects.h"

#include "pass/boundary/values.h"
#include "roles/names.h"

#include <string.h>

/* UBSan gives its own name to the string that __FILE__ is. */
bool object_is_string(LLVMValueRef global) {
  return LLVMIsAGlobalVariable(global) && name_in(ir_name(global), ".str* .src*");
}

bool object_is_test_data(struct unit *unit, LLVMValueRef global) {
  if (!LLVMIsAGlobalVariable(global) || !ir_is_defined(global) || LLVMIsThreadLocal(global) ||
      LLVMGetSection(global))
    return false;
  if (name_in(ir_name(global),
              ".str* .src* .compoundliteral* .ref.tmp* constinit* __const.* _ZGR*"))
    return true;
  return place_of_global(unit->roles, global).role == ROLE_TEST;
}

enum { MAX_POINTER_DEPTH = 3 }; /* objects may point to each other */

static bool holds_data(struct unit *unit, LLVMValueRef constant, int depth) {
  if (LLVMIsNull(constant) || LLVMIsUndef(constant)) return false;
  if (type_element_size(LLVMTypeOf(constant))) return true;
  if (value_is_pointer(constant)) {
    LLVMValueRef base = value_base(unit, constant, &(int64_t){0});
    return depth < MAX_POINTER_DEPTH && object_is_test_data(unit, base) &&
           holds_data(unit, LLVMGetInitializer(base), depth + 1);
  }
  for (int i = 0; i < LLVMGetNumOperands(constant); i++)
    if (holds_data(unit, LLVMGetOperand(constant, i), depth)) return true;
  return false;
}

bool object_holds_data(struct unit *unit, LLVMValueRef global) {
  return LLVMIsAGlobalVariable(global) && ir_is_defined(global) &&
         holds_data(unit, LLVMGetInitializer(global), 0) &&
         (object_is_test_data(unit, global) ||
          place_of_global(unit->roles, global).role == ROLE_TEST);
}

struct source_place object_place(struct unit *unit, const struct test_object *object,
                                 const values_t *handles) {
  LLVMValueRef first = object->last_fill ? object->last_fill : handles->items[0];
  struct source_place function = place_of_function(unit->roles, value_function(first));
  struct source_place place = place_of_instruction(unit->roles, first);
  if (!object->last_fill) {
    /* Equal strings are one global, which has the place of the first of them. */
    struct source_place own = place_of_global(unit->roles, object->address);
    bool in_function = strcmp(own.file, function.file) == 0 && own.line >= function.line;
    if (own.line && (in_function || !object_is_string(object->address)))
      place.file = own.file, place.line = own.line;
  }
  VEC_EACH (handle, handles)
    if (value_function(*handle) != value_function(first)) place.function = "";
  return place;
}
