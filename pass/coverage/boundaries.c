/* A comparison gets one store and no branch, so that neither gcov's counts nor a run's cost change.
 * The store goes to a spare byte unless the operands are on the boundary:
 *
 *   a < b   =>   i = a == b ? equal : a < b && a + 1 == b ? below : spare;
 *                met[i] = 1; (a < b) ^ switches[i]
 *
 * A pointer's step is not known here, and no test can say which float is next, so those two have
 * only the side on which they are equal.
 *
 * A function with no branch, such as a getter, is covered by a test in which it gives null, though
 * that shows nothing. So its result has a boundary too, with TEST_UNEQUAL: it is not 0. */
#include "pass/coverage/boundaries.h"

#include "pass/coverage/conditions.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

/* va_arg asks whether a register is left. */
static bool reads_va_list(LLVMValueRef value) {
  LLVMValueRef address = LLVMIsALoadInst(value) ? LLVMGetOperand(value, 0) : NULL;
  if (!address || !LLVMIsAGetElementPtrInst(address)) return false;
  LLVMTypeRef type = LLVMGetGEPSourceElementType(address);
  const char *name = LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMGetStructName(type) : NULL;
  return name && strcmp(name, "struct.__va_list_tag") == 0;
}

static bool is_plain_result(LLVMValueRef instruction) {
  if (!LLVMIsAReturnInst(instruction) || !LLVMGetNumOperands(instruction)) return false;
  LLVMValueRef result = LLVMGetOperand(instruction, 0);
  LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(result));
  return (kind == LLVMIntegerTypeKind || kind == LLVMPointerTypeKind) && !LLVMIsConstant(result) &&
         !(LLVMIsACallInst(result) && LLVMIsTailCall(result)) &&
         LLVMCountBasicBlocks(LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction))) == 1;
}

static bool is_ordering(LLVMValueRef instruction) {
  return test_is_ordering(conditions_test_of(instruction)) &&
         LLVMGetTypeKind(LLVMTypeOf(instruction)) == LLVMIntegerTypeKind &&
         !reads_va_list(LLVMGetOperand(instruction, 0));
}

static bool has_boundary(const struct sites *sites, LLVMValueRef instruction) {
  return (is_ordering(instruction) || is_plain_result(instruction)) &&
         LLVMInstructionGetDebugLoc(instruction) &&
         place_of_instruction(sites->roles, instruction).role == ROLE_LIBRARY;
}

static bool compares_integers(LLVMValueRef comparison) {
  return LLVMIsAICmpInst(comparison) &&
         LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(comparison, 0))) == LLVMIntegerTypeKind;
}

/* Whether `high` is one more than `low`, and has not wrapped round. */
static LLVMValueRef build_is_next(const struct ir *ir, LLVMValueRef comparison, LLVMValueRef low,
                                  LLVMValueRef high) {
  LLVMIntPredicate less = LLVMGetICmpPredicate(comparison) >= LLVMIntSGT ? LLVMIntSLT : LLVMIntULT;
  LLVMValueRef next = LLVMBuildAdd(ir->builder, low, LLVMConstInt(LLVMTypeOf(low), 1, false), "");
  LLVMValueRef is_next = LLVMBuildICmp(ir->builder, LLVMIntEQ, next, high, "");
  return LLVMBuildAnd(ir->builder, is_next, LLVMBuildICmp(ir->builder, less, low, high, ""), "");
}

/* Gives the index of the new site's byte if `is_met`, and else `otherwise`. */
static LLVMValueRef add_side(struct sites *sites, LLVMValueRef comparison, enum boundary_side side,
                             LLVMValueRef is_met, LLVMValueRef otherwise) {
  struct site_detail detail = conditions_of_comparison(comparison);
  detail.way = side;
  uint32_t index = sites_add_boundary(sites, comparison, detail);
  return LLVMBuildSelect(sites->ir->builder, is_met, ir_i64(sites->ir, index), otherwise, "");
}

static LLVMValueRef add_result(struct sites *sites, LLVMValueRef instruction) {
  LLVMValueRef is_set = LLVMBuildIsNotNull(sites->ir->builder, LLVMGetOperand(instruction, 0), "");
  return add_side(sites, instruction, SIDE_ABOVE, is_set, ir_i64(sites->ir, SPARE_SWITCH));
}

static LLVMValueRef add_comparison(struct sites *sites, LLVMValueRef comparison) {
  const struct ir *ir = sites->ir;
  LLVMValueRef a = LLVMGetOperand(comparison, 0), b = LLVMGetOperand(comparison, 1);
  LLVMValueRef equal = LLVMIsAFCmpInst(comparison)
                           ? LLVMBuildFCmp(ir->builder, LLVMRealOEQ, a, b, "")
                           : LLVMBuildICmp(ir->builder, LLVMIntEQ, a, b, "");
  LLVMValueRef index = add_side(sites, comparison, SIDE_EQUAL, equal, ir_i64(ir, SPARE_SWITCH));
  if (compares_integers(comparison)) {
    enum site_test test = conditions_test_of(comparison);
    index =
        test == TEST_LESS || test == TEST_AT_LEAST
            ? add_side(sites, comparison, SIDE_BELOW, build_is_next(ir, comparison, a, b), index)
            : add_side(sites, comparison, SIDE_ABOVE, build_is_next(ir, comparison, b, a), index);
  }
  return index;
}

static void turn_round(const struct ir *ir, LLVMValueRef comparison, LLVMValueRef is_on) {
  LLVMPositionBuilderBefore(ir->builder, LLVMGetNextInstruction(comparison));
  LLVMValueRef turned = LLVMBuildXor(ir->builder, is_on, is_on, "");
  LLVMReplaceAllUsesWith(comparison, turned);
  LLVMSetOperand(turned, 0, comparison);
}

boundaries_t boundaries_find(const struct sites *sites, const functions_t *functions) {
  boundaries_t instructions = {0};
  VEC_EACH (function, functions) {
    if (!conditions_are_as_written(*function)) continue;
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(*function); block;
         block = LLVMGetNextBasicBlock(block))
      EACH_INSTRUCTION (instruction, block)
        if (has_boundary(sites, instruction)) VEC_PUSH(&instructions, instruction);
  }
  return instructions;
}

void boundaries_insert(struct sites *sites, boundaries_t *boundaries) {
  VEC_EACH (each, boundaries) {
    LLVMValueRef instruction = *each;
    LLVMPositionBuilderBefore(sites->ir->builder, instruction);
    if (LLVMIsAReturnInst(instruction))
      sites_meet(sites, add_result(sites, instruction));
    else
      turn_round(sites->ir, instruction, sites_meet(sites, add_comparison(sites, instruction)));
  }
  VEC_FREE(boundaries);
}
