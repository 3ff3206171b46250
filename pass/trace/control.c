#include "pass/trace/control.h"

#include "pass/ir/cfg.h"
#include "pass/trace/extremes.h"
#include "pass/trace/values.h"
#include "protocol/trace.h"

#include <llvm-c/Comdat.h>
#include <llvm/Config/llvm-config.h>

typedef VEC(LLVMValueRef) values_t;

static LLVMValueRef first_direction(struct body *body) {
  among_hooks(body);
  return site_number(body, sites_first(body->sites, body->instruction));
}

static void record_branch(struct body *body, LLVMValueRef condition) {
  if (branch_decides_nothing(body->ir, body->instruction)) return;
  if (has_label(body, condition))
    HOOK(body, branch, first_direction(body), label_of(body, condition), bits_of(body, condition));
  if (!only_decides_branch(condition)) return;
  struct comparison comparison = comparison_of(condition);
  LLVMValueRef a = comparison.operands[0], b = comparison.operands[1];
  if (has_label(body, a) || has_label(body, b))
    HOOK(body, branch_on, first_direction(body),
         operation_constant(body->ir, comparison.op, shape_of(LLVMTypeOf(a)), 1), label_of(body, a),
         bits_of(body, a), label_of(body, b), bits_of(body, b));
}

static uint64_t case_value(LLVMValueRef instruction, unsigned successor) {
#if LLVM_VERSION_MAJOR >= 22
  return LLVMConstIntGetZExtValue(LLVMGetSwitchCaseValue(instruction, successor));
#else
  return LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, 2 * successor));
#endif
}

static int by_direction_and_value(const void *first, const void *second) {
  const struct switch_range *a = first, *b = second;
  if (a->direction != b->direction) return a->direction < b->direction ? -1 : 1;
  return a->low < b->low ? -1 : a->low > b->low;
}

/* The words of the switch's ranges. */
static values_t ranges_of_cases(const struct body *body, const struct directions *directions) {
  VEC(struct switch_range) cases = {0};
  for (unsigned i = 1; i < directions->of_successor.count; i++) {
    uint64_t value = case_value(body->instruction, i),
             direction = directions->of_successor.items[i];
    if (direction) VEC_PUSH(&cases, (struct switch_range){value, value, direction});
  }
  if (cases.count) qsort(cases.items, cases.count, sizeof *cases.items, by_direction_and_value);
  values_t words = {0};
  for (size_t i = 0; i < cases.count;) {
    struct switch_range range = cases.items[i++];
    while (i < cases.count && cases.items[i].direction == range.direction &&
           cases.items[i].low == range.high + 1)
      range.high = cases.items[i++].high;
    VEC_PUSH(&words, ir_i64(body->ir, range.low));
    VEC_PUSH(&words, ir_i64(body->ir, range.high));
    VEC_PUSH(&words, ir_i64(body->ir, range.direction));
  }
  VEC_FREE(&cases);
  return words;
}

/* An indirectbr is a switch on the addresses of its targets. */
static values_t ranges_of_targets(const struct body *body, const struct directions *directions) {
  values_t words = {0};
  for (size_t i = 0; i < directions->targets.count; i++) {
    LLVMValueRef address = LLVMBlockAddress(body->source, directions->targets.items[i]);
    VEC_PUSH(&words, LLVMConstPtrToInt(address, body->ir->i64));
    VEC_PUSH(&words, LLVMConstPtrToInt(address, body->ir->i64));
    VEC_PUSH(&words, ir_i64(body->ir, i));
  }
  return words;
}

static void record_switch(struct body *body, const struct directions *directions) {
  const struct ir *ir = body->ir;
  LLVMValueRef value = LLVMGetOperand(body->instruction, 0);
  unsigned width = scalar_width(LLVMTypeOf(value));
  if (!width) lose_operands(body, LOSS_TYPE);
  if (!width || !has_label(body, value)) return;
  values_t words = (LLVMIsASwitchInst(body->instruction) ? ranges_of_cases
                                                         : ranges_of_targets)(body, directions);
  LLVMValueRef fields[] = {ir_i64(ir, words.count / 3),
                           LLVMConstArray(ir->i64, words.items, words.count)};
  LLVMValueRef table = ir_define(ir, "__symsan_ranges",
                                 LLVMConstStructInContext(ir->context, fields, 2, false), true);
  LLVMSetComdat(table, LLVMGetComdat(body->source));
  HOOK(body, switch, first_direction(body), label_of(body, value), bits_of(body, value),
       ir_i32(ir, width), table);
  VEC_FREE(&words);
}

/* The program's tables hold the addresses of untraced blocks; this gives that of the traced one. */
static LLVMValueRef traced_target(struct body *body) {
  LLVMValueRef jump = body->instruction, address = copy_of(body, LLVMGetOperand(jump, 0));
  LLVMValueRef target = address;
  LLVMBuilderRef builder = among_copies(body);
  for (unsigned i = 0; i < LLVMGetNumSuccessors(jump); i++) {
    LLVMBasicBlockRef block = LLVMGetSuccessor(jump, i);
    LLVMValueRef is_it =
        LLVMBuildICmp(builder, LLVMIntEQ, address, LLVMBlockAddress(body->source, block), "");
    target = LLVMBuildSelect(
        builder, is_it, LLVMBlockAddress(body->target, copy_of_block(body, block)), target, "");
  }
  return target;
}

/* Without optimisation, a comparison and its jump are joined only if they share a block. */
static void bring_comparison_near(struct body *body, LLVMValueRef condition) {
  if (!only_decides_branch(condition)) return;
  LLVMInstructionRemoveFromParent(copy_of(body, condition));
  LLVMInsertIntoBuilder(among_copies(body), copy_of(body, condition));
}

void trace_jump(struct body *body) {
  LLVMValueRef jump = body->instruction;
  struct directions directions = directions_create(jump);
  if (directions.targets.count && LLVMIsABranchInst(jump))
    record_branch(body, LLVMGetCondition(jump));
  else if (directions.targets.count)
    record_switch(body, &directions);
  directions_destroy(&directions);
  end_segment(body);
  if (LLVMIsABranchInst(jump) && LLVMIsConditional(jump))
    bring_comparison_near(body, LLVMGetCondition(jump));
  LLVMValueRef target = LLVMIsAIndirectBrInst(jump) ? traced_target(body) : NULL;
  LLVMValueRef copy = copy_instruction(body);
  if (target) LLVMSetOperand(copy, 0, target);
}
