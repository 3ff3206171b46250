/* Guesses from how the test made each argument, since declarations carry no more than IR types.
 * Where it cannot tell, it gives the answer that cannot lead to a false finding. */
#include "pass/boundary/arguments.h"

#include "pass/boundary/callees.h"
#include "pass/boundary/values.h"
#include "roles/names.h"
#include "support/tuning.h"

static int64_t allocation_size(struct unit *unit, LLVMValueRef call) {
  const char *name = callee_name(call);
  int64_t size;
  if (name_in(name, "malloc _Znam") && value_is_number(unit, LLVMGetOperand(call, 0), &size))
    return size;
  bool handle = callee_may_be_library(callee_kind(unit, call)) || name_in(name, "_Znwm");
  return handle ? NO_BUFFER : BUFFER_OF_UNKNOWN_SIZE;
}

static int64_t object_size(struct unit *unit, LLVMTypeRef type) {
  bool array = LLVMGetTypeKind(type) == LLVMArrayTypeKind || type_element_size(type);
  if (!array) return NO_BUFFER;
  return unit_size_of(unit, type) ? (int64_t)unit_size_of(unit, type) : BUFFER_OF_UNKNOWN_SIZE;
}

static int64_t buffer_size(struct unit *unit, LLVMValueRef pointer) {
  pointer = value_resolve(unit, pointer);
  struct gep_offset gep;
  if (value_is_gep(unit, pointer, &gep)) {
    LLVMTypeRef type = LLVMGetGEPSourceElementType(pointer);
    bool decays = !gep.offset && !gep.stride && LLVMGetTypeKind(type) == LLVMArrayTypeKind;
    return decays ? object_size(unit, type) : BUFFER_OF_UNKNOWN_SIZE;
  }
  if (LLVMIsAAllocaInst(pointer) && !LLVMIsAConstant(LLVMGetOperand(pointer, 0)))
    return BUFFER_OF_UNKNOWN_SIZE;
  if (value_object_type(pointer)) return object_size(unit, value_object_type(pointer));
  if (value_is_call(pointer)) return allocation_size(unit, pointer);
  return LLVMIsAConstant(pointer) ? NO_BUFFER : BUFFER_OF_UNKNOWN_SIZE;
}

static bool is_pointer_argument(LLVMValueRef call, int index) {
  return index >= 0 && index < (int)LLVMGetNumArgOperands(call) &&
         value_is_pointer(LLVMGetOperand(call, index));
}

int64_t argument_buffer_size(struct unit *unit, LLVMValueRef call, int index) {
  if (!is_pointer_argument(call, index) || callee_has_attribute(call, index + 1, "sret"))
    return NO_BUFFER;
  int64_t size = buffer_size(unit, LLVMGetOperand(call, index));
  bool reference = callee_has_attribute(call, index + 1, "dereferenceable");
  return reference && size == BUFFER_OF_UNKNOWN_SIZE ? NO_BUFFER : size;
}

static bool is_size_of_argument(struct unit *unit, LLVMValueRef call, int64_t number) {
  for (int i = 0; i < (int)LLVMGetNumArgOperands(call); i++) {
    LLVMTypeRef object = value_object_type(value_resolve(unit, LLVMGetOperand(call, i)));
    int64_t size = argument_buffer_size(unit, call, i);
    if (size > 0 && (number == size || number == size - 1)) return true;
    if (object && number >= PASS_MIN_CAPACITY && (uint64_t)number == unit_size_of(unit, object))
      return true;
  }
  return false;
}

bool argument_may_be_length(struct unit *unit, LLVMValueRef call, int index) {
  LLVMValueRef argument = LLVMGetOperand(call, index);
  int64_t number;
  if (!value_is_number(unit, argument, &number) || number > PASS_MAX_LENGTH) return false;
  if (argument_buffer_size(unit, call, index - 1) || is_size_of_argument(unit, call, number))
    return true;
  if (value_bits(argument) == 64 && is_pointer_argument(call, index - 1) &&
      !callee_has_attribute(call, index, "dereferenceable"))
    return true;
  for (int i = 0; i < (int)LLVMGetNumArgOperands(call); i++) {
    int64_t size = argument_buffer_size(unit, call, i);
    if (number > (i == index + 1 ? 0 : 1) && (size == BUFFER_OF_UNKNOWN_SIZE || number <= size))
      return true;
  }
  return false;
}

static bool is_fixed(struct unit *unit, LLVMValueRef value, int depth);

/* Whether the variable is compared with something that may depend on a result of the library. */
static bool has_live_bound(struct unit *unit, LLVMValueRef value, int depth) {
  EACH_USER (user, value) {
    if (unit_is_inert(unit, user)) continue;
    if ((LLVMIsALoadInst(user) || LLVMIsACastInst(user)) && has_live_bound(unit, user, depth))
      return true;
    if (LLVMIsAICmpInst(user) &&
        !is_fixed(unit, LLVMGetOperand(user, LLVMGetOperand(user, 0) == value), depth + 1))
      return true;
  }
  return false;
}

/* A counter is fixed unless its bound comes from a result. */
static bool is_fixed_variable(struct unit *unit, LLVMValueRef variable, int depth) {
  EACH_USER (user, variable)
    if (LLVMIsAStoreInst(user) && !is_fixed(unit, LLVMGetOperand(user, 0), depth + 1)) return false;
  return !has_live_bound(unit, variable, depth);
}

/* The address of a field or element of a test's table, or of a helper's parameter. */
static bool is_in_test_data(struct unit *unit, LLVMValueRef address) {
  struct gep_offset gep;
  for (int i = 0; i < PASS_ARGUMENT_DEPTH && value_is_gep(unit, address, &gep); i++) {
    address = value_resolve(unit, LLVMGetOperand(address, 0));
    if (gep.stride && LLVMIsAAllocaInst(address)) return true;
  }
  return LLVMIsAGlobalVariable(address) || LLVMIsAArgument(address);
}

/* Whether the value is the same whatever the library has returned. */
static bool is_fixed(struct unit *unit, LLVMValueRef value, int depth) {
  value = value_resolve(unit, value);
  LLVMOpcode opcode;
  LLVMValueRef operands[2];
  unsigned stores;
  if (depth > PASS_ARGUMENT_DEPTH || LLVMIsAConstant(value) || LLVMIsAArgument(value)) return true;
  if (value_is_arithmetic(value, &opcode, operands))
    return is_fixed(unit, operands[0], depth + 1) && is_fixed(unit, operands[1], depth + 1);
  if (!LLVMIsALoadInst(value)) return false;
  LLVMValueRef address = LLVMGetOperand(value, 0);
  return value_is_variable(unit, address, &stores) ? is_fixed_variable(unit, address, depth + 1)
                                                   : is_in_test_data(unit, address);
}

static bool may_be_index(struct unit *unit, LLVMValueRef call, int index) {
  LLVMValueRef argument = LLVMGetOperand(call, index);
  int64_t number;
  if (value_bits(argument) < 8) return false;
  int64_t buffer = argument_buffer_size(unit, call, index - 1);
  if (!value_is_number(unit, argument, &number)) return buffer <= 0 && is_fixed(unit, argument, 0);
  return number > -PASS_MAX_INDEX && number < PASS_MAX_INDEX &&
         !is_size_of_argument(unit, call, number) && !(buffer > 0 && number >= PASS_MIN_CAPACITY);
}

bool arguments_have_constant_index(struct unit *unit, LLVMValueRef call) {
  for (int i = 0; i < (int)LLVMGetNumArgOperands(call); i++)
    if (may_be_index(unit, call, i)) return true;
  return false;
}
