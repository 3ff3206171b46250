#include "pass/trace/extremes.h"

#include <string.h>

enum { MAX_STEPS = 64, MAX_DEPTH = 8 };

static unsigned mark_kind(const struct ir *ir) {
  static const char name[] = "symsan.idle";
  return LLVMGetMDKindIDInContext(ir->context, name, strlen(name));
}

bool branch_decides_nothing(const struct ir *ir, LLVMValueRef branch) {
  return LLVMGetMetadata(branch, mark_kind(ir));
}

static bool is_pure(LLVMValueRef instruction) {
  if (LLVMIsALoadInst(instruction))
    return !LLVMGetVolatile(instruction) &&
           LLVMGetOrdering(instruction) == LLVMAtomicOrderingNotAtomic;
  return LLVMIsABinaryOperator(instruction) || LLVMIsACastInst(instruction) ||
         LLVMIsAGetElementPtrInst(instruction) || LLVMIsACmpInst(instruction) ||
         LLVMIsASelectInst(instruction);
}

static bool passes_on(const struct ir *ir, LLVMValueRef instruction) {
  return LLVMIsABranchInst(instruction) &&
         (!LLVMIsConditional(instruction) || branch_decides_nothing(ir, instruction));
}

/* The first instruction from this one on that does more than compute a value. `from` is then the
 * last block that was left. */
static LLVMValueRef next_effect(const struct ir *ir, LLVMValueRef at, LLVMBasicBlockRef *from) {
  for (int steps = 0; steps < MAX_STEPS && (is_pure(at) || passes_on(ir, at)); steps++) {
    if (!is_pure(at)) *from = LLVMGetInstructionParent(at);
    at =
        is_pure(at) ? LLVMGetNextInstruction(at) : LLVMGetFirstInstruction(LLVMGetSuccessor(at, 0));
  }
  return at;
}

static LLVMTypeRef indexed_type(LLVMValueRef value) {
  return LLVMIsAGetElementPtrInst(value) ? LLVMGetGEPSourceElementType(value) : NULL;
}

/* Whether `again`, which comes after the branch, computes what `first` did before it. */
static bool is_repeat(const struct ir *ir, LLVMValueRef branch, LLVMValueRef first,
                      LLVMValueRef again, int depth) {
  if (first == again) return true;
  LLVMBasicBlockRef unused = NULL;
  bool is_alike = depth < MAX_DEPTH && LLVMIsAInstruction(first) && LLVMIsAInstruction(again) &&
                  is_pure(first) && is_pure(again) && LLVMTypeOf(first) == LLVMTypeOf(again) &&
                  LLVMGetInstructionOpcode(first) == LLVMGetInstructionOpcode(again) &&
                  LLVMGetNumOperands(first) == LLVMGetNumOperands(again) &&
                  LLVMGetICmpPredicate(first) == LLVMGetICmpPredicate(again) &&
                  LLVMGetFCmpPredicate(first) == LLVMGetFCmpPredicate(again) &&
                  indexed_type(first) == indexed_type(again) &&
                  (!LLVMIsALoadInst(first) || next_effect(ir, first, &unused) == branch);
  for (int i = 0; is_alike && i < LLVMGetNumOperands(first); i++)
    is_alike = is_repeat(ir, branch, LLVMGetOperand(first, i), LLVMGetOperand(again, i), depth + 1);
  return is_alike;
}

/* The operand of the branch's comparison that the value repeats, or null. */
static LLVMValueRef operand_like(const struct ir *ir, LLVMValueRef branch, LLVMValueRef value) {
  for (unsigned i = 0; i < 2; i++) {
    LLVMValueRef operand = LLVMGetOperand(LLVMGetCondition(branch), i);
    if (is_repeat(ir, branch, operand, value, 0)) return operand;
  }
  return NULL;
}

/* Null unless the two are the comparison's operands. Otherwise the branch is marked. */
static LLVMValueRef build_select(const struct ir *ir, LLVMValueRef branch, LLVMValueRef if_true,
                                 LLVMValueRef if_false) {
  if (!if_true || !if_false || if_true == if_false) return NULL;
  LLVMSetMetadata(branch, mark_kind(ir),
                  LLVMMetadataAsValue(ir->context, LLVMMDNodeInContext2(ir->context, NULL, 0)));
  LLVMPositionBuilderBefore(ir->builder, branch);
  return LLVMBuildSelect(ir->builder, LLVMGetCondition(branch), if_true, if_false, "");
}

static bool has_one_way_in(LLVMBasicBlockRef block) {
  return !LLVMGetNextUse(LLVMGetFirstUse(LLVMBasicBlockAsValue(block)));
}

static bool select_for_phi(const struct ir *ir, LLVMValueRef branch) {
  LLVMValueRef phi = NULL, arms[2] = {0};
  for (unsigned way = 0; way < 2; way++) {
    LLVMBasicBlockRef start = LLVMGetSuccessor(branch, way), from = NULL;
    LLVMValueRef end = next_effect(ir, LLVMGetFirstInstruction(start), &from);
    if (!has_one_way_in(start) || !LLVMIsAPHINode(end) || LLVMCountIncoming(end) != 2 ||
        LLVMIsAPHINode(LLVMGetNextInstruction(end)) || (phi && phi != end))
      return false;
    phi = end;
    arms[way] =
        operand_like(ir, branch, LLVMGetIncomingValue(phi, LLVMGetIncomingBlock(phi, 1) == from));
  }
  LLVMValueRef select = build_select(ir, branch, arms[0], arms[1]);
  if (!select) return false;
  LLVMReplaceAllUsesWith(phi, select);
  LLVMInstructionEraseFromParent(phi);
  return true;
}

/* Only for a local variable, since a store to other memory might race with another thread. */
static bool select_for_store(const struct ir *ir, LLVMValueRef branch) {
  LLVMBasicBlockRef arm = LLVMGetSuccessor(branch, 0), left = NULL;
  LLVMValueRef store = next_effect(ir, LLVMGetFirstInstruction(arm), &left);
  LLVMValueRef end = LLVMGetBasicBlockTerminator(arm);
  if (left || !has_one_way_in(arm) || !LLVMIsAStoreInst(store) || LLVMGetVolatile(store) ||
      LLVMGetNextInstruction(store) != end || !passes_on(ir, end) ||
      LLVMGetSuccessor(end, 0) != LLVMGetSuccessor(branch, 1) ||
      LLVMIsAPHINode(LLVMGetFirstInstruction(LLVMGetSuccessor(branch, 1))))
    return false;
  LLVMValueRef variable = LLVMIsAAllocaInst(LLVMGetOperand(store, 1)), old = NULL;
  for (unsigned i = 0; i < 2; i++) {
    LLVMValueRef load = LLVMIsALoadInst(LLVMGetOperand(LLVMGetCondition(branch), i));
    if (load && LLVMGetOperand(load, 0) == variable && next_effect(ir, load, &left) == branch)
      old = load;
  }
  LLVMValueRef select =
      build_select(ir, branch, operand_like(ir, branch, LLVMGetOperand(store, 0)), old);
  if (!select) return false;
  LLVMBuildStore(ir->builder, select, variable);
  LLVMInstructionEraseFromParent(store);
  return true;
}

/* One that is nested in another must become a select first. */
void extremes_select(const struct ir *ir, LLVMValueRef function) {
  bool has_changed = ir_attribute(function, LLVMAttributeFunctionIndex, "optnone");
  while (has_changed) {
    has_changed = false;
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block)) {
      LLVMValueRef branch = LLVMIsABranchInst(LLVMGetBasicBlockTerminator(block));
      if (branch && !passes_on(ir, branch) && LLVMIsACmpInst(LLVMGetCondition(branch)))
        has_changed |= select_for_phi(ir, branch) || select_for_store(ir, branch);
    }
  }
  LLVMSetCurrentDebugLocation2(ir->builder, NULL);
}
