/* Queries about LLVM values in unoptimised code, where every variable is still an alloca. */
#pragma once

#include "pass/boundary/unit.h"

static inline bool value_is_call(LLVMValueRef value) {
  return LLVMIsACallInst(value) || LLVMIsAInvokeInst(value);
}

static inline bool value_is_pointer(LLVMValueRef value) {
  return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind;
}

/* The width of an integer; 0 for anything else. */
static inline unsigned value_bits(LLVMValueRef value) {
  LLVMTypeRef type = LLVMTypeOf(value);
  return LLVMGetTypeKind(type) == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type) : 0;
}

static inline LLVMValueRef value_function(LLVMValueRef instruction) {
  return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

/* The type of what an alloca or a global holds; null for any other value. */
LLVMTypeRef value_object_type(LLVMValueRef value);

/* Whether this is a local variable that is only loaded and stored, and how often it is stored. */
bool value_is_variable(const struct unit *unit, LLVMValueRef address, unsigned *stores);

/* Looks through casts of integers, and through variables that are assigned once. */
LLVMValueRef value_resolve(const struct unit *unit, LLVMValueRef value);

/* Whether the value resolves to a constant integer of 8 to 64 bits. */
bool value_is_number(const struct unit *unit, LLVMValueRef value, int64_t *number);

/* The argument of a call that is the value's only use, through casts; all zero if there is none. */
struct operand value_as_argument(const struct unit *unit, LLVMValueRef value);

/* Whether this is a binary operation, also in the form that UBSan gives it. */
bool value_is_arithmetic(LLVMValueRef value, LLVMOpcode *opcode, LLVMValueRef operands[2]);

/* What a getelementptr, instruction or constant, adds to its base. */
struct gep_offset {
  int64_t offset;  /* from its constant indices */
  uint64_t stride; /* the smallest of its variable ones; 0 if there is none */
};
bool value_is_gep(const struct unit *unit, LLVMValueRef value, struct gep_offset *gep);

/* Looks through getelementptrs with constant indices, and adds them to `offset`. */
LLVMValueRef value_base(const struct unit *unit, LLVMValueRef pointer, int64_t *offset);

/* The size of an array of integers' elements, also in the form that clang gives one that ends in
 * zeros; 0 for any other type. */
unsigned type_element_size(LLVMTypeRef type);
