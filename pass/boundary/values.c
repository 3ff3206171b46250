/* Small questions about values in unoptimised code. */
#include "pass/boundary/values.h"

#include "roles/names.h"
#include "support/tuning.h"

LLVMTypeRef value_object_type(LLVMValueRef value) {
  if (LLVMIsAAllocaInst(value)) return LLVMGetAllocatedType(value);
  return LLVMIsAGlobalVariable(value) ? LLVMGlobalGetValueType(value) : NULL;
}

bool value_is_variable(const struct unit *unit, LLVMValueRef address, unsigned *stores) {
  *stores = 0;
  if (!LLVMIsAAllocaInst(address)) return false;
  EACH_USER (user, address) {
    if (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != address)
      ++*stores;
    else if (!LLVMIsALoadInst(user) && !unit_is_inert(unit, user))
      return false;
  }
  return true;
}

/* The value that this one stands for, or null. */
static LLVMValueRef source_of(const struct unit *unit, LLVMValueRef value) {
  if (LLVMIsAZExtInst(value) || LLVMIsASExtInst(value) || LLVMIsATruncInst(value) ||
      LLVMIsAFreezeInst(value))
    return LLVMGetOperand(value, 0);
  unsigned stores;
  if (!LLVMIsALoadInst(value)) return NULL;
  LLVMValueRef variable = LLVMGetOperand(value, 0);
  if (!value_is_variable(unit, variable, &stores) || stores != 1) return NULL;
  EACH_USER (user, variable)
    if (LLVMIsAStoreInst(user)) return LLVMGetOperand(user, 0);
  return NULL;
}

LLVMValueRef value_resolve(const struct unit *unit, LLVMValueRef value) {
  LLVMValueRef source;
  for (int i = 0; i < PASS_RESOLVE_STEPS && (source = source_of(unit, value)); i++)
    value = source;
  return value;
}

bool value_is_number(const struct unit *unit, LLVMValueRef value, int64_t *number) {
  if (value_bits(value) < 8) return false;
  value = value_resolve(unit, value);
  if (!LLVMIsAConstantInt(value) || value_bits(value) < 8 || value_bits(value) > 64) return false;
  *number = value_bits(value) == 8 ? (int64_t)LLVMConstIntGetZExtValue(value)
                                   : LLVMConstIntGetSExtValue(value);
  return true;
}

struct operand value_as_argument(const struct unit *unit, LLVMValueRef value) {
  operands_t operands = unit_operands_of(unit, value);
  struct operand only = operands.count == 1 ? operands.items[0] : (struct operand){0};
  VEC_FREE(&operands);
  if (only.user && LLVMIsACastInst(only.user)) return value_as_argument(unit, only.user);
  return only.user && value_is_call(only.user) ? only : (struct operand){0};
}

bool value_is_arithmetic(LLVMValueRef value, LLVMOpcode *opcode, LLVMValueRef operands[2]) {
  if (LLVMIsAExtractValueInst(value) && LLVMIsAIntrinsicInst(LLVMGetOperand(value, 0))) {
    value = LLVMGetOperand(value, 0);
    const char *name = ir_name(LLVMGetCalledValue(value));
    if (!name_in(name, "llvm.*.with.overflow.*")) return false;
    *opcode = name_in(name, "*add.*") ? LLVMAdd : name_in(name, "*sub.*") ? LLVMSub : LLVMMul;
  } else if (LLVMIsABinaryOperator(value)) {
    *opcode = LLVMGetInstructionOpcode(value);
  } else {
    return false;
  }
  operands[0] = LLVMGetOperand(value, 0);
  operands[1] = LLVMGetOperand(value, 1);
  return true;
}

bool value_is_gep(const struct unit *unit, LLVMValueRef value, struct gep_offset *gep) {
  if (!LLVMIsAGetElementPtrInst(value) &&
      !(LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMGetElementPtr))
    return false;
  *gep = (struct gep_offset){0};
  LLVMTypeRef type = LLVMGetGEPSourceElementType(value);
  for (int i = 1; i < LLVMGetNumOperands(value); i++) {
    LLVMValueRef index = LLVMGetOperand(value, i);
    bool constant = LLVMIsAConstantInt(index) && value_bits(index) <= 64;
    int64_t number = constant ? LLVMConstIntGetSExtValue(index) : 0;
    if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
      gep->offset += LLVMOffsetOfElement(unit->layout, type, number);
      type = LLVMStructGetTypeAtIndex(type, number);
      continue;
    }
    if (i > 1) type = LLVMGetElementType(type);
    uint64_t size = unit_size_of(unit, type);
    gep->offset += number * size;
    if (!constant) gep->stride = size;
  }
  return true;
}

LLVMValueRef value_base(const struct unit *unit, LLVMValueRef pointer, int64_t *offset) {
  for (struct gep_offset gep; value_is_gep(unit, pointer, &gep) && !gep.stride;) {
    *offset += gep.offset;
    pointer = LLVMGetOperand(pointer, 0);
  }
  return pointer;
}

static unsigned integer_size(LLVMTypeRef type) {
  unsigned bits = LLVMGetTypeKind(type) == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type) : 0;
  return bits == 8 || bits == 16 || bits == 32 || bits == 64 ? bits / 8 : 0;
}

unsigned type_element_size(LLVMTypeRef type) {
  if (LLVMGetTypeKind(type) == LLVMArrayTypeKind) return integer_size(LLVMGetElementType(type));
  if (LLVMGetTypeKind(type) != LLVMStructTypeKind || !LLVMIsPackedStruct(type) ||
      !LLVMIsLiteralStruct(type) || LLVMCountStructElementTypes(type) < 2)
    return 0;
  unsigned last = LLVMCountStructElementTypes(type) - 1;
  unsigned size = type_element_size(LLVMStructGetTypeAtIndex(type, last));
  for (unsigned i = 0; i < last; i++) {
    LLVMTypeRef part = LLVMStructGetTypeAtIndex(type, i);
    if (integer_size(part) != size && (last > 1 || type_element_size(part) != size)) return 0;
  }
  return size;
}
