/* Clang gives a branch the place of the statement or the `&&` that it belongs to, and leaves out a
 * `!`. So its own place says little, and two others are noted: that of the value it tests, and that
 * of the first code on each way out. */
#include "pass/coverage/conditions.h"

#include "pass/ir/ir.h"

#include <llvm-c/DebugInfo.h>
#include <sys/param.h>

/* Blocks that do nothing but lead on come two or three in a row; an empty loop has no end. */
enum { MAX_EMPTY_BLOCKS = 8 };

bool conditions_are_as_written(LLVMValueRef function) {
  return ir_attribute(function, LLVMAttributeFunctionIndex, "optnone");
}

enum site_test conditions_test_of(LLVMValueRef value) {
  static const uint8_t of_integers[LLVMIntSLE + 1] = {
      [LLVMIntEQ] = TEST_EQUAL,    [LLVMIntNE] = TEST_UNEQUAL,  [LLVMIntULT] = TEST_LESS,
      [LLVMIntSLT] = TEST_LESS,    [LLVMIntULE] = TEST_AT_MOST, [LLVMIntSLE] = TEST_AT_MOST,
      [LLVMIntUGT] = TEST_MORE,    [LLVMIntSGT] = TEST_MORE,    [LLVMIntUGE] = TEST_AT_LEAST,
      [LLVMIntSGE] = TEST_AT_LEAST};
  static const uint8_t of_floats[LLVMRealPredicateTrue + 1] = {
      [LLVMRealOEQ] = TEST_EQUAL,   [LLVMRealUNE] = TEST_UNEQUAL, [LLVMRealOLT] = TEST_LESS,
      [LLVMRealOLE] = TEST_AT_MOST, [LLVMRealOGT] = TEST_MORE,    [LLVMRealOGE] = TEST_AT_LEAST};
  return LLVMIsAICmpInst(value)   ? of_integers[LLVMGetICmpPredicate(value)]
         : LLVMIsAFCmpInst(value) ? of_floats[LLVMGetFCmpPredicate(value)]
                                  : TEST_OTHER;
}

/* For inlined code, that of the call. Null if there is no line. */
static LLVMMetadataRef location_of(LLVMValueRef value) {
  LLVMMetadataRef location = LLVMIsAInstruction(value) ? LLVMInstructionGetDebugLoc(value) : NULL;
  while (location && LLVMDILocationGetInlinedAt(location))
    location = LLVMDILocationGetInlinedAt(location);
  return location && LLVMDILocationGetLine(location) ? location : NULL;
}

static bool has_own_line(LLVMValueRef instruction) {
  LLVMMetadataRef location = location_of(instruction);
  return location && location == LLVMInstructionGetDebugLoc(instruction);
}

static bool is_same_place(LLVMMetadataRef a, LLVMMetadataRef b) {
  return a && b && LLVMDILocationGetLine(a) == LLVMDILocationGetLine(b) &&
         LLVMDILocationGetColumn(a) == LLVMDILocationGetColumn(b);
}

static LLVMMetadataRef file_of(LLVMMetadataRef location) {
  return LLVMDIScopeGetFile(LLVMDILocationGetScope(location));
}

static struct site_point point_of(LLVMMetadataRef location, LLVMMetadataRef site) {
  if (!location || file_of(location) != file_of(site)) return (struct site_point){0};
  long lines = (long)LLVMDILocationGetLine(location) - LLVMDILocationGetLine(site);
  if (lines < INT16_MIN || lines > INT16_MAX) return (struct site_point){0};
  return (struct site_point){(int16_t)lines, LLVMDILocationGetColumn(location)};
}

struct site_detail conditions_of_comparison(LLVMValueRef comparison) {
  if (!has_own_line(comparison)) return (struct site_detail){0};
  return (struct site_detail){
      .column = LLVMDILocationGetColumn(location_of(comparison)),
      .test = LLVMIsAReturnInst(comparison) ? TEST_UNEQUAL : conditions_test_of(comparison)};
}

/* Looks through what turns a value into a bit, which has the branch's place. */
static LLVMValueRef tested_value(LLVMValueRef value, LLVMMetadataRef branch) {
  while (is_same_place(location_of(value), branch) &&
         (LLVMIsACastInst(value) ||
          (conditions_test_of(value) == TEST_UNEQUAL && LLVMIsNull(LLVMGetOperand(value, 1)))))
    value = LLVMGetOperand(value, 0);
  return value;
}

/* gcov's counters take the place of the instruction after them. */
static bool is_counting(LLVMValueRef instruction) {
  for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
    LLVMValueRef operand = LLVMGetOperand(instruction, i);
    if (!operand) continue;
    if (LLVMIsAConstantExpr(operand)) operand = LLVMGetOperand(operand, 0);
    if (LLVMIsAGlobalVariable(operand) && ir_name_starts(operand, "__llvm_gcov")) return true;
    if (LLVMIsABinaryOperator(instruction) && LLVMIsALoadInst(operand) && is_counting(operand))
      return true;
  }
  return false;
}

/* The first instruction from here on that is not at the branch's place, unless there is another
 * decision before it. */
static LLVMValueRef first_elsewhere(LLVMBasicBlockRef block, LLVMMetadataRef branch) {
  for (int passed = 0; passed < MAX_EMPTY_BLOCKS; passed++) {
    EACH_INSTRUCTION (instruction, block) {
      LLVMMetadataRef location = location_of(instruction);
      if (location && !is_same_place(location, branch) && !is_counting(instruction))
        return instruction;
    }
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
    if (LLVMGetNumSuccessors(terminator) != 1) break;
    block = LLVMGetSuccessor(terminator, 0);
  }
  return NULL;
}

static unsigned count_cases(LLVMValueRef choice, LLVMBasicBlockRef target) {
  unsigned count = 0;
  for (unsigned i = 1; i < LLVMGetNumSuccessors(choice); i++)
    count += LLVMGetSuccessor(choice, i) == target;
  return count;
}

struct site_detail conditions_of_direction(LLVMValueRef terminator, unsigned index,
                                           LLVMBasicBlockRef target) {
  if (!has_own_line(terminator) || LLVMIsAIndirectBrInst(terminator))
    return (struct site_detail){0};
  LLVMMetadataRef branch = location_of(terminator);
  struct site_detail detail = {.column = LLVMDILocationGetColumn(branch)};
  LLVMValueRef next = first_elsewhere(target, branch);
  if (next) {
    detail.next = point_of(location_of(next), branch);
    detail.next_is_jump = LLVMIsABranchInst(next) && !LLVMIsConditional(next);
  }
  if (LLVMIsASwitchInst(terminator)) {
    unsigned cases = count_cases(terminator, target);
    detail.test = index ? TEST_CASE : TEST_DEFAULT;
    detail.way = MIN(cases, UINT8_MAX);
    return detail;
  }
  LLVMValueRef condition = LLVMGetCondition(terminator), tested = tested_value(condition, branch);
  detail.tested = point_of(location_of(tested), branch);
  if (tested == condition && has_own_line(tested)) detail.test = conditions_test_of(tested);
  detail.way = index;
  return detail;
}
