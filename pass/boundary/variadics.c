/* Clang has already turned each va_arg into code for the x86-64 System V ABI:
 *
 *           %field = getelementptr %struct.__va_list_tag, %list, 0, 0   ; 1 for a double
 *           br (load %field) <= 40, %in_register, %in_memory
 *   ...
 *   %end:   %address = phi [%in_register], [%in_memory]
 *           %value = load %address
 *
 * What is always passed in memory has only the code of %in_memory, which starts with field 2. */
#include "pass/boundary/variadics.h"

#include "pass/boundary/callees.h"
#include "pass/boundary/objects.h"
#include "pass/boundary/values.h"
#include "pass/ir/source_types.h"
#include "protocol/boundary.h"
#include "roles/names.h"
#include "support/hash.h"

enum list_field { FIELD_NONE = -1, FIELD_INTEGERS, FIELD_FLOATS, FIELD_STACK };

static enum variadic_type scalar_type(LLVMValueRef value) {
  if (value_is_pointer(value)) return VARIADIC_POINTER;
  if (LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMDoubleTypeKind) return VARIADIC_DOUBLE;
  return value_bits(value) == 32   ? VARIADIC_INT
         : value_bits(value) == 64 ? VARIADIC_LONG
                                   : VARIADIC_OTHER;
}

static enum variadic_type passed_type(const struct unit *unit, LLVMValueRef call, int index) {
  LLVMValueRef argument = LLVMGetOperand(call, index), source = value_resolve(unit, argument);
  if (callee_has_attribute(call, index + 1, "byval")) return VARIADIC_OTHER;
  if (LLVMIsAConstantPointerNull(source)) return VARIADIC_NULL;
  bool is_text = object_is_string(source) && type_element_size(value_object_type(source)) == 1;
  return is_text ? VARIADIC_TEXT : scalar_type(argument);
}

LLVMValueRef variadics_describe(struct unit *unit, LLVMValueRef call, uint32_t id) {
  enum callee_kind kind = callee_kind(unit, call);
  int fixed = callee_fixed_count(call);
  if (fixed < 0 || kind > CALLS_TEST) return NULL;
  struct bytes types = {0};
  for (int i = fixed; i < (int)LLVMGetNumArgOperands(call); i++)
    bytes_append(&types, &(uint8_t){passed_type(unit, call, i)}, 1);
  const struct ir *ir = &unit->ir;
  uint64_t callee = kind == CALLS_TEST ? CALLEE_IS_LIBRARY : callee_identity(unit, call);
  LLVMValueRef description =
      RECORD(unit, ir_i64(ir, callee), unit_bytes(unit, bytes_text(&types), types.size),
             ir_i32(ir, types.size), ir_i32(ir, id));
  bytes_free(&types);
  return ir_define(ir, "__symsan_variadic", description, true);
}

bool variadics_pass_pointers(LLVMValueRef call) {
  for (int i = callee_fixed_count(call); i >= 0 && i < (int)LLVMGetNumArgOperands(call); i++)
    if (value_is_pointer(LLVMGetOperand(call, i))) return true;
  return false;
}

static enum list_field field_of(LLVMValueRef instruction) {
  if (!LLVMIsAGetElementPtrInst(instruction) || LLVMGetNumOperands(instruction) != 3)
    return FIELD_NONE;
  LLVMTypeRef type = LLVMGetGEPSourceElementType(instruction);
  const char *name = LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMGetStructName(type) : NULL;
  if (!name || !name_in(name, "struct.__va_list_tag*")) return FIELD_NONE;
  uint64_t field = LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, 2));
  return field <= FIELD_STACK ? (enum list_field)field : FIELD_NONE;
}

/* The phi at the start of the next block, if the block leads only there. */
static LLVMValueRef phi_after(LLVMBasicBlockRef block) {
  LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
  return LLVMGetNumSuccessors(end) == 1
             ? LLVMIsAPHINode(LLVMGetFirstInstruction(LLVMGetSuccessor(end, 0)))
             : NULL;
}

static enum variadic_type read_type(const struct unit *unit, LLVMValueRef field) {
  LLVMValueRef branch = LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(field));
  LLVMValueRef address =
      LLVMGetNumSuccessors(branch) == 2 ? phi_after(LLVMGetSuccessor(branch, 0)) : NULL;
  if (!address) return VARIADIC_OTHER;
  EACH_USER (user, address)
    if (LLVMIsALoadInst(user) && !unit_is_inert(unit, user))
      return source_type_of_value(user) == SOURCE_TEXT ? VARIADIC_TEXT : scalar_type(user);
  return VARIADIC_OTHER;
}

static void hook_read(struct unit *unit, LLVMValueRef instruction, uint32_t id) {
  enum list_field field = field_of(instruction);
  LLVMBasicBlockRef block = LLVMGetInstructionParent(instruction);
  if (field == FIELD_STACK && LLVMGetFirstInstruction(block) == instruction && phi_after(block))
    return;
  enum variadic_type type = field == FIELD_STACK ? VARIADIC_OTHER : read_type(unit, instruction);
  const struct ir *ir = &unit->ir;
  LLVMPositionBuilderBefore(ir->builder, instruction);
  CALL_HOOK(unit, "va_arg", ir->none, LLVMGetOperand(instruction, 0), ir_i32(ir, id),
            ir_i32(ir, type), ir_i32(ir, field == FIELD_FLOATS));
}

static void hook_function(struct unit *unit, LLVMValueRef function) {
  const struct ir *ir = &unit->ir;
  values_t instructions = unit_instructions(unit, function);
  LLVMValueRef followed = NULL;
  /* A thunk passes its arguments on, to the function that is meant. */
  if (LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function)) && !ir_name_starts(function, "_ZT")) {
    unit_position_at_head(unit, LLVMGetEntryBasicBlock(function));
    followed = unit_call_hook(unit, "__symsan_variadic_enter", ir->i32, NULL, 0);
  }
  uint32_t reads = 0;
  VEC_EACH (each, &instructions) {
    LLVMValueRef instruction = *each;
    if (field_of(instruction) != FIELD_NONE) {
      hook_read(unit, instruction, hash_text(ir_name(function), reads++));
    } else if (!value_is_call(instruction)) {
      continue;
    } else if (followed && ir_name_starts(LLVMGetCalledValue(instruction), "llvm.va_start")) {
      unit_position_after(unit, instruction);
      CALL_HOOK(unit, "va_start", ir->none, followed, LLVMGetOperand(instruction, 0));
    } else if (callee_is_like_vprintf(instruction) &&
               callee_kind(unit, instruction) != CALLS_TEST) {
      LLVMPositionBuilderBefore(ir->builder, instruction);
      CALL_HOOK(unit, "va_pass", ir->none,
                LLVMGetOperand(instruction, LLVMGetNumArgOperands(instruction) - 1),
                ir_i64(ir, callee_identity(unit, instruction)));
    }
  }
  VEC_FREE(&instructions);
}

void variadics_hook_reads(struct unit *unit) {
  EACH_FUNCTION (function, unit->ir.module)
    if (unit_can_hook(function)) hook_function(unit, function);
}
