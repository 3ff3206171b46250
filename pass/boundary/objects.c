#include "pass/boundary/objects.h"

#include "pass/boundary/values.h"
#include "roles/names.h"

#include <string.h>

bool object_is_string(LLVMValueRef global) {
  return LLVMIsAGlobalVariable(global) && ir_name_starts(global, ".str");
}

bool object_is_test_data(struct unit *unit, LLVMValueRef global) {
  if (!LLVMIsAGlobalVariable(global) || !ir_is_defined(global) || LLVMIsThreadLocal(global) ||
      LLVMGetSection(global))
    return false;
  if (name_in(ir_name(global), ".str* .compoundliteral* .ref.tmp* constinit* __const.* _ZGR*"))
    return true;
  return place_of_global(unit->roles, global).role == ROLE_TEST;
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
