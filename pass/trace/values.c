#include "pass/trace/values.h"

#include "protocol/trace.h"

#include <llvm/Config/llvm-config.h>

static const struct {
  uint8_t operands, code, code_if_nsw;
} operations[] = {
    [LLVMAdd] = {2, OP_ADD, DO_ADD_NSW}, [LLVMSub] = {2, OP_SUB, DO_SUB_NSW},
    [LLVMMul] = {2, OP_MUL, DO_MUL_NSW}, [LLVMShl] = {2, DO_SHL, DO_SHL_NSW},
    [LLVMLShr] = {2, DO_LSHR, 0},        [LLVMAShr] = {2, DO_ASHR, 0},
    [LLVMUDiv] = {2, OP_UDIV, 0},        [LLVMSDiv] = {2, OP_SDIV, 0},
    [LLVMURem] = {2, OP_UREM, 0},        [LLVMSRem] = {2, OP_SREM, 0},
    [LLVMAnd] = {2, OP_AND, 0},          [LLVMOr] = {2, OP_OR, 0},
    [LLVMXor] = {2, OP_XOR, 0},          [LLVMFNeg] = {1, DO_FNEG, 0},
    [LLVMFAdd] = {2, OP_FADD, 0},        [LLVMFSub] = {2, OP_FSUB, 0},
    [LLVMFMul] = {2, OP_FMUL, 0},        [LLVMFDiv] = {2, OP_FDIV, 0},
    [LLVMTrunc] = {1, OP_EXTRACT, 0},    [LLVMZExt] = {1, OP_ZEXT, 0},
    [LLVMSExt] = {1, OP_SEXT, 0},        [LLVMPtrToInt] = {1, OP_ZEXT, 0},
    [LLVMIntToPtr] = {1, OP_ZEXT, 0},    [LLVMFPToUI] = {1, OP_FPTOUI, 0},
    [LLVMFPToSI] = {1, OP_FPTOSI, 0},    [LLVMUIToFP] = {1, OP_UITOFP, 0},
    [LLVMSIToFP] = {1, OP_SITOFP, 0},    [LLVMFPTrunc] = {1, OP_FCAST, 0},
    [LLVMFPExt] = {1, OP_FCAST, 0},
};

static LLVMValueRef operand(const struct body *body, unsigned index) {
  return LLVMGetOperand(body->instruction, index);
}

/* Before LLVM 18 the C API does not say; a wrong guess costs a query that finds nothing. */
static bool must_not_overflow(LLVMValueRef instruction) {
#if LLVM_VERSION_MAJOR >= 18
  return LLVMGetNSW(instruction);
#else
  return shape_of(LLVMTypeOf(instruction)).width >= 32;
#endif
}

static LLVMValueRef scalar_label(struct body *body, LLVMValueRef operation,
                                 const LLVMValueRef *operands, unsigned count) {
  static const char *const hooks[] = {"__symsan_unary", "__symsan_binary", "__symsan_ternary"};
  LLVMValueRef arguments[7] = {operation};
  for (unsigned i = 0; i < count; i++) {
    arguments[1 + 2 * i] = label_of(body, operands[i]);
    arguments[2 + 2 * i] = bits_of(body, operands[i]);
  }
  return call_hook(body, body->ir->i32, hooks[(count > 1) + (count > 2)], arguments, 1 + 2 * count);
}

static LLVMValueRef wide_label(struct body *body, LLVMValueRef operation,
                               const LLVMValueRef *operands, unsigned count) {
  LLVMValueRef none = ir_i32(body->ir, 0), labels[] = {none, none, none}, spilled = NULL;
  for (unsigned i = 0; i < count; i++) {
    labels[i] = label_of(body, operands[i]);
    spilled = spill(body, operands[i], i);
  }
  return LABEL_HOOK(body, wide, operation, labels[0], labels[1], labels[2], spilled);
}

LLVMValueRef operation_label(struct body *body, unsigned code, const LLVMValueRef *operands,
                             unsigned count, LLVMTypeRef result) {
  bool any_label = false, all_scalar = scalar_width(result), all_known = shape_of(result).width;
  for (unsigned i = 0; i < count; i++) {
    any_label |= has_label(body, operands[i]);
    all_scalar &= scalar_width(LLVMTypeOf(operands[i])) != 0;
    all_known &= shape_of(LLVMTypeOf(operands[i])).width != 0;
  }
  if (!any_label) return NULL;
  if (!all_known) {
    lose_operands(body, LOSS_TYPE);
    return NULL;
  }
  struct lane_shape shape = shape_of(LLVMTypeOf(operands[code == OP_SELECT || code == DO_CRC32C]));
  LLVMValueRef operation = operation_constant(body->ir, code, shape, shape_of(result).width);
  return (all_scalar ? scalar_label : wide_label)(body, operation, operands, count);
}

static void label_from(struct body *body, unsigned code, const LLVMValueRef *operands,
                       unsigned count) {
  LLVMValueRef label = operation_label(body, code, operands, count, LLVMTypeOf(body->instruction));
  if (label) set_label(body, body->instruction, label);
}

void label_as_operation(struct body *body, unsigned code, unsigned count) {
  LLVMValueRef operands[3] = {0};
  for (unsigned i = 0; i < count; i++)
    operands[i] = operand(body, i);
  label_from(body, code, operands, count);
}

struct comparison comparison_of(LLVMValueRef icmp) {
  static const struct {
    uint8_t op, swaps;
  } predicates[] = {
      [LLVMIntEQ] = {OP_EQ, 0},   [LLVMIntNE] = {OP_NE, 0},   [LLVMIntULT] = {OP_ULT, 0},
      [LLVMIntULE] = {OP_ULE, 0}, [LLVMIntUGT] = {OP_ULT, 1}, [LLVMIntUGE] = {OP_ULE, 1},
      [LLVMIntSLT] = {OP_SLT, 0}, [LLVMIntSLE] = {OP_SLE, 0}, [LLVMIntSGT] = {OP_SLT, 1},
      [LLVMIntSGE] = {OP_SLE, 1}};
  LLVMIntPredicate predicate = LLVMGetICmpPredicate(icmp);
  unsigned swaps = predicates[predicate].swaps;
  return (struct comparison){predicates[predicate].op,
                             {LLVMGetOperand(icmp, swaps), LLVMGetOperand(icmp, !swaps)}};
}

bool only_decides_branch(LLVMValueRef condition) {
  if (!LLVMIsAICmpInst(condition) || !scalar_width(LLVMTypeOf(LLVMGetOperand(condition, 0))))
    return false;
  LLVMUseRef use = LLVMGetFirstUse(condition);
  return use && !LLVMGetNextUse(use) && LLVMIsABranchInst(LLVMGetUser(use));
}

/* A select between two vectors or aggregates on one condition has no expression, so the condition
 * becomes a path constraint. */
static void label_select(struct body *body) {
  LLVMValueRef condition = operand(body, 0), a = operand(body, 1), b = operand(body, 2);
  struct lane_shape shape = shape_of(LLVMTypeOf(a));
  if (!scalar_width(LLVMTypeOf(condition)) || (shape.width && !shape.lanes)) {
    label_as_operation(body, OP_SELECT, 3);
    return;
  }
  pin(body, condition);
  if (!has_label(body, a) && !has_label(body, b)) return;
  LLVMValueRef if_true = label_of(body, a), if_false = label_of(body, b);
  set_label(body, body->instruction,
            LLVMBuildSelect(among_hooks(body), copy_of(body, condition), if_true, if_false, ""));
}

/* `offset` is an i64 of the target. */
static void label_as_part(struct body *body, LLVMValueRef whole, LLVMValueRef offset) {
  const struct ir *ir = body->ir;
  LLVMValueRef part = body->instruction, label = label_of(body, whole);
  unsigned width = scalar_width(LLVMTypeOf(part));
  set_label(body, part,
            width ? LABEL_HOOK(body, extract, label, offset, ir_i32(ir, width), bits_of(body, part))
                  : LABEL_HOOK(body, slice, label, offset,
                               ir_i32(ir, traced_size(ir, LLVMTypeOf(part)))));
}

static void label_bitcast(struct body *body) {
  const struct ir *ir = body->ir;
  LLVMValueRef from = operand(body, 0);
  LLVMTypeRef before = LLVMTypeOf(from), after = LLVMTypeOf(body->instruction);
  if (matches_memory(ir, before) && matches_memory(ir, after)) {
    if (scalar_width(after) && !scalar_width(before))
      label_as_part(body, from, ir_i64(ir, 0));
    else
      share_label(body, body->instruction, from);
  } else if (shape_of(before).width == 1 && scalar_width(after)) {
    label_as_operation(body, DO_GATHER_SIGNS, 1);
  } else if (shape_of(after).width == 1 && scalar_width(before)) {
    label_as_operation(body, DO_SPREAD_BITS, 1);
  } else {
    lose_operands(body, LOSS_TYPE);
  }
}

static LLVMValueRef member_offset(struct body *body) {
  LLVMTypeRef type = LLVMTypeOf(operand(body, 0));
  uint64_t offset = 0;
  for (unsigned i = 0; i < LLVMGetNumIndices(body->instruction); i++) {
    unsigned index = LLVMGetIndices(body->instruction)[i];
    if (LLVMGetTypeKind(type) == LLVMStructTypeKind) {
      offset += LLVMOffsetOfElement(body->ir->layout, type, index);
      type = LLVMStructGetTypeAtIndex(type, index);
    } else {
      type = LLVMGetElementType(type);
      offset += index * LLVMABISizeOfType(body->ir->layout, type);
    }
  }
  return ir_i64(body->ir, offset);
}

static LLVMValueRef lane_offset(struct body *body, LLVMValueRef index) {
  pin(body, index);
  LLVMBuilderRef builder = among_hooks(body);
  index = LLVMBuildIntCast2(builder, copy_of(body, index), body->ir->i64, false, "");
  unsigned size = lane_bytes(shape_of(LLVMTypeOf(operand(body, 0))).width);
  return LLVMBuildMul(builder, index, ir_i64(body->ir, size), "");
}

static void label_insertion(struct body *body, LLVMValueRef offset) {
  const struct ir *ir = body->ir;
  LLVMValueRef whole = operand(body, 0), part = operand(body, 1);
  LLVMValueRef size = ir_i32(ir, traced_size(ir, LLVMTypeOf(whole)));
  LLVMValueRef part_size = ir_i32(ir, traced_size(ir, LLVMTypeOf(part)));
  set_label(body, body->instruction,
            LABEL_HOOK(body, insert, label_of(body, whole), size, offset, label_of(body, part),
                       part_size));
}

static void label_shuffle(struct body *body) {
  const struct ir *ir = body->ir;
  unsigned count = LLVMGetNumMaskElements(body->instruction);
  LLVMValueRef picks[WIDE_MAX_BYTES];
  for (unsigned i = 0; i < count; i++)
    picks[i] = LLVMConstInt(ir->i16, (uint16_t)LLVMGetMaskValue(body->instruction, i), false);
  LLVMValueRef table = ir_define(ir, "__symsan_picks", LLVMConstArray(ir->i16, picks, count), true);
  LLVMValueRef operation = operation_constant(ir, 0, shape_of(LLVMTypeOf(operand(body, 0))), 0);
  set_label(body, body->instruction,
            LABEL_HOOK(body, shuffle, operation, label_of(body, operand(body, 0)),
                       label_of(body, operand(body, 1)), table, ir_i32(ir, count)));
}

/* False if the instruction is of no kind that moves the parts of wide values. */
static bool label_rearrangement(struct body *body, LLVMOpcode opcode) {
  if (!traced_size(body->ir, LLVMTypeOf(body->instruction)) ||
      !traced_size(body->ir, LLVMTypeOf(operand(body, 0))))
    return false;
  LLVMValueRef whole = operand(body, 0);
  // clang-format off
  switch (opcode) {
  case LLVMExtractValue: label_as_part(body, whole, member_offset(body)); break;
  case LLVMExtractElement: label_as_part(body, whole, lane_offset(body, operand(body, 1))); break;
  case LLVMInsertValue: label_insertion(body, member_offset(body)); break;
  case LLVMInsertElement: label_insertion(body, lane_offset(body, operand(body, 2))); break;
  case LLVMShuffleVector: label_shuffle(body); break;
  default: return false;
  }
  // clang-format on
  return true;
}

static bool any_operand_has_label(const struct body *body) {
  for (int i = 0; i < LLVMGetNumOperands(body->instruction); i++)
    if (has_label(body, operand(body, i))) return true;
  return false;
}

static bool changes_no_bit(const struct body *body, LLVMOpcode opcode) {
  return opcode == LLVMFreeze || ((opcode == LLVMPtrToInt || opcode == LLVMIntToPtr) &&
                                  shape_of(LLVMTypeOf(body->instruction)).width == 64 &&
                                  shape_of(LLVMTypeOf(operand(body, 0))).width == 64);
}

void trace_computation(struct body *body) {
  LLVMValueRef instruction = body->instruction;
  LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
  copy_instruction(body);
  if (!any_operand_has_label(body) || only_decides_branch(instruction) || !needs_label(instruction))
    return;
  if (changes_no_bit(body, opcode)) {
    share_label(body, instruction, operand(body, 0));
  } else if (opcode < COUNT_OF(operations) && operations[opcode].operands) {
    bool nsw = operations[opcode].code_if_nsw && must_not_overflow(instruction);
    label_as_operation(body, nsw ? operations[opcode].code_if_nsw : operations[opcode].code,
                       operations[opcode].operands);
  } else if (opcode == LLVMICmp) {
    struct comparison comparison = comparison_of(instruction);
    label_from(body, comparison.op, comparison.operands, 2);
  } else if (opcode == LLVMFCmp) {
    label_as_operation(body, DO_FCMP + LLVMGetFCmpPredicate(instruction), 2);
  } else if (opcode == LLVMSelect) {
    label_select(body);
  } else if (opcode == LLVMBitCast) {
    label_bitcast(body);
  } else if (!label_rearrangement(body, opcode)) {
    lose_operands(body, LOSS_TYPE);
  }
}
