/* A mutant adds no branch, so that neither gcov's counts nor a run's cost change. It notes when it
 * would give another value, and gives that while its switch is on:
 *
 *   x * 10   =>   met[i] = 1; x * (10 ^ switches[i])
 *   f(x);    =>   met[i] = 1; (switches[i] ? nothing : f)(x);
 *
 * A constant in `<` and its like has none, since a moved boundary stands for that. */
#include "pass/coverage/mutants.h"

#include "pass/boundary/callees.h"
#include "pass/boundary/values.h"
#include "pass/coverage/conditions.h"
#include "pass/coverage/plain_bodies.h"
#include "pass/coverage/sites.h"
#include "pass/ir/cfg.h"
#include "pass/variant.h"
#include "roles/names.h"

#include <llvm-c/DebugInfo.h>

enum { MAX_BLOCKS_TO_GUARD = 8 }; /* each call that may throw ends one */

static const char mark_name[] = "symsan.source";

/* Constructors, and what the language itself calls. */
static const char implicit_callees[] = "_ZN*C[12][EI]* __cxa_* __clang_* _Unwind_*";

static unsigned mark_kind(LLVMContextRef context) {
  return LLVMGetMDKindIDInContext(context, mark_name, strlen(mark_name));
}

void mutants_mark_pass(LLVMModuleRef module) {
  if (variant_to_build() != VARIANT_COVERAGE) return;
  LLVMContextRef context = LLVMGetModuleContext(module);
  LLVMValueRef mark = LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, NULL, 0));
  unsigned kind = mark_kind(context);
  EACH_FUNCTION (function, module)
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block))
      EACH_INSTRUCTION (instruction, block)
        if (LLVMInstructionGetDebugLoc(instruction)) LLVMSetMetadata(instruction, kind, mark);
}

static bool is_integer(LLVMValueRef value) {
  return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMIntegerTypeKind;
}

static bool is_real(LLVMValueRef value) {
  LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(value));
  return kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind;
}

static LLVMValueRef build_is_set(const struct ir *ir, LLVMValueRef value) {
  return is_real(value)
             ? LLVMBuildFCmp(ir->builder, LLVMRealUNE, value, LLVMConstNull(LLVMTypeOf(value)), "")
             : LLVMBuildIsNotNull(ir->builder, value, "");
}

static LLVMValueRef only_way_in(LLVMBasicBlockRef block) {
  LLVMValueRef found = NULL;
  EACH_USE (use, LLVMBasicBlockAsValue(block)) {
    if (found && LLVMGetUser(use) != found) return NULL;
    found = LLVMGetUser(use);
  }
  return found && LLVMIsAInstruction(found) ? found : NULL;
}

/* As in struct site, for the direction of this terminator that leads to the block. The choice
 * between a function's two bodies has no site. */
static uint16_t guard_number(const struct sites *sites, LLVMValueRef terminator,
                             LLVMBasicBlockRef block) {
  struct directions directions = directions_create(terminator);
  uint32_t first = sites_first(sites, terminator), number = 0;
  for (size_t i = 0; first && first < sites->counter_count && i < directions.targets.count; i++)
    if (directions.targets.items[i] == block)
      number = first + i - sites_first(sites, value_function(terminator));
  directions_destroy(&directions);
  return number <= UINT16_MAX ? number : 0;
}

static uint16_t guard_of(const struct sites *sites, LLVMValueRef instruction) {
  LLVMBasicBlockRef block = LLVMGetInstructionParent(instruction);
  for (int passed = 0; passed < MAX_BLOCKS_TO_GUARD; passed++) {
    LLVMValueRef terminator = only_way_in(block);
    if (!terminator) break;
    if (!LLVMIsAInvokeInst(terminator) && LLVMGetNumSuccessors(terminator) > 1)
      return guard_number(sites, terminator, block);
    block = LLVMGetInstructionParent(terminator);
  }
  return 0;
}

/* Adds a mutant that changes something if `matters`, or with null always. Returns its switch. */
static LLVMValueRef add(struct sites *sites, LLVMValueRef instruction, enum mutant_kind kind,
                        LLVMValueRef matters) {
  const struct ir *ir = sites->ir;
  LLVMValueRef index =
      ir_i64(ir, sites_add_mutant(sites, instruction, kind, guard_of(sites, instruction)));
  if (matters) index = LLVMBuildSelect(ir->builder, matters, index, ir_i64(ir, SPARE_SWITCH), "");
  return sites_meet(sites, index);
}

static void replace_operand(const struct ir *ir, LLVMValueRef user, unsigned operand,
                            LLVMValueRef is_on, LLVMValueRef other) {
  LLVMSetOperand(user, operand,
                 LLVMBuildSelect(ir->builder, is_on, other, LLVMGetOperand(user, operand), ""));
}

/* One mutant for each value of a branch's condition, or of a comparison that is used as a value. */
static void misjudge(struct sites *sites, LLVMValueRef user, unsigned operand) {
  const struct ir *ir = sites->ir;
  LLVMValueRef condition = LLVMGetOperand(user, operand);
  uint32_t index = 0;
  for (unsigned way = 0; way < 2; way++)
    index = LLVMIsABranchInst(user)
                ? sites_add_mutant(sites, user, MUTANT_BRANCH,
                                   guard_number(sites, user, LLVMGetSuccessor(user, way)))
                : sites_add_mutant(sites, condition, MUTANT_TRUE_COMPARISON + way,
                                   guard_of(sites, user));
  LLVMValueRef own = LLVMBuildSub(ir->builder, ir_i64(ir, index),
                                  LLVMBuildZExt(ir->builder, condition, ir->i64, ""), "");
  LLVMSetOperand(user, operand, LLVMBuildXor(ir->builder, condition, sites_meet(sites, own), ""));
}

static void flip_bit(const struct ir *ir, LLVMValueRef user, unsigned operand, LLVMValueRef is_on) {
  LLVMValueRef constant = LLVMGetOperand(user, operand);
  LLVMValueRef bit = LLVMBuildZExtOrBitCast(ir->builder, is_on, LLVMTypeOf(constant), "");
  LLVMSetOperand(user, operand, LLVMBuildXor(ir->builder, constant, bit, ""));
}

static void change_constant(struct sites *sites, LLVMValueRef user, unsigned operand) {
  if (LLVMIsAConstantInt(LLVMGetOperand(user, operand)))
    flip_bit(sites->ir, user, operand, add(sites, user, MUTANT_CONSTANT, NULL));
}

/* `x != 0` is left alone: mostly the source has only `x`. */
static void change_equality(struct sites *sites, LLVMValueRef comparison) {
  const struct ir *ir = sites->ir;
  LLVMValueRef constant = LLVMIsAConstantInt(LLVMGetOperand(comparison, 1));
  enum site_test test = conditions_test_of(comparison);
  if (!constant || value_bits(constant) == 1 ||
      (test != TEST_EQUAL && (test != TEST_UNEQUAL || LLVMIsNull(constant))))
    return;
  LLVMValueRef distance = LLVMBuildXor(ir->builder, LLVMGetOperand(comparison, 0), constant, "");
  LLVMValueRef is_near = LLVMBuildICmp(ir->builder, LLVMIntULE, distance,
                                       LLVMConstInt(LLVMTypeOf(constant), 1, false), "");
  flip_bit(ir, comparison, 1, add(sites, comparison, MUTANT_CONSTANT, is_near));
}

/* The sides of a `?:`. A bit comes from `&&` or `||`, whose branches have mutants already. */
static void change_choices(struct sites *sites, LLVMValueRef phi) {
  for (unsigned i = 0; value_bits(phi) > 1 && i < LLVMCountIncoming(phi); i++) {
    LLVMValueRef way_in = LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(phi, i));
    if (LLVMGetNumSuccessors(way_in) != 1 || !LLVMInstructionGetDebugLoc(way_in)) continue;
    LLVMPositionBuilderBefore(sites->ir->builder, way_in);
    if (LLVMIsAConstantInt(LLVMGetOperand(phi, i)))
      flip_bit(sites->ir, phi, i, add(sites, way_in, MUTANT_CONSTANT, NULL));
  }
}

static void change_sign(struct sites *sites, LLVMValueRef sum) {
  const struct ir *ir = sites->ir;
  LLVMValueRef term = LLVMGetOperand(sum, 1);
  if (LLVMIsAConstantInt(term) || (!is_integer(term) && !is_real(term))) return;
  replace_operand(ir, sum, 1, add(sites, sum, MUTANT_SIGN, build_is_set(ir, term)),
                  (is_real(term) ? LLVMBuildFNeg : LLVMBuildNeg)(ir->builder, term, ""));
}

static void zero_result(struct sites *sites, LLVMValueRef user) {
  LLVMValueRef result = LLVMGetOperand(user, 0);
  if (LLVMIsAConstant(result) ||
      (!is_integer(result) && !is_real(result) && !value_is_pointer(result)))
    return;
  replace_operand(sites->ir, user, 0,
                  add(sites, user, MUTANT_RESULT, build_is_set(sites->ir, result)),
                  LLVMConstNull(LLVMTypeOf(result)));
}

/* With several `return`s, clang has each store to one variable, and loads that at the last brace.
 */
static LLVMValueRef result_variable(LLVMValueRef function) {
  for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
       block = LLVMGetNextBasicBlock(block)) {
    LLVMValueRef last = LLVMGetBasicBlockTerminator(block);
    LLVMValueRef load = LLVMIsAReturnInst(last) && LLVMGetNumOperands(last)
                            ? LLVMIsALoadInst(LLVMGetOperand(last, 0))
                            : NULL;
    if (load && LLVMInstructionGetDebugLoc(load) == LLVMInstructionGetDebugLoc(last))
      return LLVMGetOperand(load, 0);
  }
  return NULL;
}

static LLVMValueRef function_that_does_nothing(const struct ir *ir) {
  static const char name[] = "__symsan_nothing";
  LLVMValueRef function = LLVMGetNamedFunction(ir->module, name);
  if (function) return function;
  function = LLVMAddFunction(ir->module, name, LLVMFunctionType(ir->none, NULL, 0, false));
  LLVMSetLinkage(function, LLVMInternalLinkage);
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(ir->context);
  LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(ir->context, function, ""));
  LLVMBuildRetVoid(builder);
  LLVMDisposeBuilder(builder);
  return function;
}

static bool can_be_dropped(const struct ir *ir, LLVMValueRef call) {
  return !LLVMGetFirstUse(call) &&
         (LLVMTypeOf(call) == ir->none || is_integer(call) || value_is_pointer(call)) &&
         LLVMGetInstructionCallConv(call) == LLVMCCallConv && !callee_is_destructor(call) &&
         !name_in(callee_name(call), implicit_callees) && !callee_has_attribute(call, 1, "sret") &&
         !callee_has_attribute(call, LLVMAttributeFunctionIndex, "noreturn") &&
         !callee_has_attribute(call, LLVMAttributeFunctionIndex, "returns_twice");
}

static void mutate_call(struct sites *sites, LLVMValueRef call) {
  const struct ir *ir = sites->ir;
  enum { LENGTH = 2 }; /* the argument of memcpy, memmove and memset */
  if (LLVMIsAMemIntrinsic(call) && !strstr(callee_name(call), ".inline.")) {
    LLVMValueRef length = LLVMGetOperand(call, LENGTH);
    replace_operand(ir, call, LENGTH, add(sites, call, MUTANT_CALL, build_is_set(ir, length)),
                    LLVMConstNull(LLVMTypeOf(length)));
  }
  if (LLVMIsAInlineAsm(LLVMGetCalledValue(call)) || name_in(callee_name(call), "llvm.*") ||
      callee_has_attribute(call, LLVMAttributeFunctionIndex, "noreturn"))
    return;
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
    change_constant(sites, call, i);
  if (!can_be_dropped(ir, call)) return;
  /* free(NULL) does nothing anyway. */
  LLVMValueRef only = LLVMGetNumArgOperands(call) == 1 ? LLVMGetOperand(call, 0) : NULL;
  LLVMValueRef matters = only && value_is_pointer(only) ? build_is_set(ir, only) : NULL;
  replace_operand(ir, call, LLVMGetNumOperands(call) - 1, add(sites, call, MUTANT_CALL, matters),
                  function_that_does_nothing(ir));
}

static void mutate_arithmetic(struct sites *sites, LLVMValueRef operation) {
  LLVMOpcode opcode = LLVMGetInstructionOpcode(operation);
  if (opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMFAdd || opcode == LLVMFSub)
    change_sign(sites, operation);
  for (unsigned i = 0; i < 2; i++)
    change_constant(sites, operation, i);
}

static bool is_comparison(LLVMValueRef value) {
  return LLVMIsACmpInst(value) && is_integer(value) && LLVMInstructionGetDebugLoc(value);
}

static void mutate(struct sites *sites, LLVMValueRef instruction, LLVMValueRef result) {
  LLVMPositionBuilderBefore(sites->ir->builder, instruction);
  unsigned count = LLVMGetNumOperands(instruction);
  if (LLVMIsABranchInst(instruction)) {
    if (LLVMIsConditional(instruction) &&
        LLVMGetSuccessor(instruction, 0) != LLVMGetSuccessor(instruction, 1))
      misjudge(sites, instruction, 0);
  } else if (value_is_call(instruction)) {
    if (!LLVMIsACallInst(instruction) || !LLVMIsTailCall(instruction))
      mutate_call(sites, instruction);
  } else if (LLVMIsAICmpInst(instruction)) {
    change_equality(sites, instruction);
  } else if (LLVMIsAPHINode(instruction)) {
    change_choices(sites, instruction);
  } else if (LLVMIsABinaryOperator(instruction)) {
    mutate_arithmetic(sites, instruction);
  } else if (LLVMIsAStoreInst(instruction)) {
    if (LLVMGetOperand(instruction, 1) == result) zero_result(sites, instruction);
    change_constant(sites, instruction, 0);
  } else if (LLVMIsAReturnInst(instruction) && count && !result) {
    LLVMValueRef call = LLVMIsACallInst(LLVMGetOperand(instruction, 0));
    if (!call || !LLVMIsTailCall(call)) zero_result(sites, instruction);
    change_constant(sites, instruction, 0);
  } else if (LLVMIsASelectInst(instruction) || LLVMIsAZExtInst(instruction)) {
    if (is_comparison(LLVMGetOperand(instruction, 0))) misjudge(sites, instruction, 0);
    for (unsigned i = 1; i < count; i++)
      change_constant(sites, instruction, i);
  } else if (LLVMIsAGetElementPtrInst(instruction) &&
             LLVMGetTypeKind(LLVMGetGEPSourceElementType(instruction)) != LLVMStructTypeKind &&
             count == 2) {
    change_constant(sites, instruction, 1);
  }
}

static bool has_library_loop(const struct sites *sites, LLVMValueRef function) {
  if (place_of_function(sites->roles, function).role != ROLE_LIBRARY) return false;
  struct cfg cfg = cfg_create(function);
  struct table looped = cfg_looped_blocks(&cfg);
  bool has_loop = looped.count;
  table_free(&looped);
  cfg_destroy(&cfg);
  return has_loop;
}

void mutants_insert(struct sites *sites, LLVMValueRef function) {
  if (!conditions_are_as_written(function)) return;
  unsigned mark = mark_kind(sites->ir->context);
  if (has_library_loop(sites, function))
    plain_body_add(function, ir_runtime_variable(sites->ir, "__symsan_has_switches", 1), mark);
  LLVMValueRef result = result_variable(function);
  for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
       block = LLVMGetNextBasicBlock(block))
    EACH_INSTRUCTION (instruction, block)
      if (LLVMGetMetadata(instruction, mark) &&
          place_of_instruction(sites->roles, instruction).role == ROLE_LIBRARY)
        mutate(sites, instruction, result);
}
