/* The function's loop, and the operations on integers. Every operation is defined for all operands,
 * so the code neither traps nor has poison.
 *
 *   entry: broadcast the constants
 *   loop:  load each variable's lanes, compute, add to the scores; until all lanes are done
 *   exit:  return the lowest score */
#include "jigsaw/jit/codegen.h"

#include "jigsaw/jit/codegen_float.h"
#include "jigsaw/jit/codegen_lookup.h"
#include "jigsaw/jit/vector_ir.h"
#include "support/alloc.h"

/* Unsigned division, which gives all ones for a divisor of zero. Numbers of 32 bits are divided as
 * doubles, for which there are vector instructions. That is exact, because (a + 0.5) / b is further
 * from an integer than rounding can move it. The reciprocal of a constant is computed before the
 * loop. */
static value_t quotient(const struct codegen *g, value_t a, value_t b) {
  value_t zero = compare_with(g, LLVMIntEQ, b, 0),
          divisor = select_lanes(g, zero, integer_constant(g, b, 1), b), result;
  if (g->lanes > 1 && LLVMGetIntTypeWidth(element_type(g, a)) == 32) {
    value_t x = cast(g, LLVMUIToFP, a, floats(g, 64));
    value_t y = cast(g, LLVMUIToFP, divisor, floats(g, 64));
    value_t reciprocal = binary(g, LLVMFDiv, float_constant(g, y, 1), y);
    value_t ratio =
        binary(g, LLVMFMul, binary(g, LLVMFAdd, x, float_constant(g, x, 0.5)), reciprocal);
    result = cast(g, LLVMFPToUI, ratio, integers(g, 32));
  } else {
    result = binary(g, LLVMUDiv, a, divisor);
  }
  return select_lanes(g, zero, integer_constant(g, a, UINT64_MAX), result);
}

static value_t negate_if(const struct codegen *g, value_t sign, value_t value) {
  return binary(g, LLVMSub, binary(g, LLVMXor, value, sign), sign);
}

static value_t divide(const struct codegen *g, enum op op, unsigned width, value_t a, value_t b) {
  value_t result;
  if (op == OP_SDIV || op == OP_SREM) {
    a = signed_form(g, a, width);
    b = signed_form(g, b, width);
    value_t a_sign = with_constant(g, LLVMAShr, a, container(width) - 1);
    value_t b_sign = with_constant(g, LLVMAShr, b, container(width) - 1);
    result = negate_if(g, binary(g, LLVMXor, a_sign, b_sign),
                       quotient(g, negate_if(g, a_sign, a), negate_if(g, b_sign, b)));
  } else {
    result = quotient(g, a, b);
  }
  if (op == OP_UDIV || op == OP_SDIV) return result;
  return binary(g, LLVMSub, a, binary(g, LLVMMul, result, b));
}

static value_t double_width(const struct codegen *g, enum op op, unsigned width, value_t a,
                            value_t b, value_t c) {
  unsigned bits = 2 * container(width);
  bool is_signed = op == OP_SMULH;
  a = resize(g, is_signed ? signed_form(g, a, width) : a, bits, is_signed);
  b = resize(g, is_signed ? signed_form(g, b, width) : b, bits, is_signed);
  if (op != OP_UDIVW) return with_constant(g, LLVMLShr, binary(g, LLVMMul, a, b), width);
  return quotient(g, binary(g, LLVMOr, with_constant(g, LLVMShl, a, width), b),
                  resize(g, c, bits, false));
}

/* In LLVM a shift by too much is poison, so it needs a test, unless the instruction set has a shift
 * that gives zero. */
static value_t shift(const struct codegen *g, enum op op, unsigned width, value_t a, value_t b) {
  unsigned bits = container(width);
  if (op == OP_ASHR)
    return binary(g, LLVMAShr, signed_form(g, a, width),
                  intrinsic(g, "llvm.umin", b, integer_constant(g, b, bits - 1)));
  const char *total_shift = op == OP_SHL ? g->set->shift_left : g->set->shift_right;
  if (bits == 32 && total_shift) return intrinsic(g, total_shift, a, b);
  return select_lanes(g, compare_with(g, LLVMIntULT, b, bits),
                      binary(g, op == OP_SHL ? LLVMShl : LLVMLShr, a, b),
                      integer_constant(g, a, 0));
}

static value_t count_zeros(const struct codegen *g, enum op op, unsigned width, value_t a) {
  value_t total = LLVMConstInt(scalar(g, 1), 0, false);
  if (op == OP_CTTZ)
    return intrinsic(g, "llvm.cttz", with_constant(g, LLVMOr, a, ~width_mask(width)), total);
  return with_constant(g, LLVMSub, intrinsic(g, "llvm.ctlz", a, total), container(width) - width);
}

static value_t compare(const struct codegen *g, enum op op, unsigned width, value_t a, value_t b) {
  static const LLVMIntPredicate predicates[OP_COUNT] = {
      [OP_EQ] = LLVMIntEQ,   [OP_NE] = LLVMIntNE,   [OP_ULT] = LLVMIntULT,
      [OP_ULE] = LLVMIntULE, [OP_SLT] = LLVMIntSLT, [OP_SLE] = LLVMIntSLE};
  if (op == OP_SLT || op == OP_SLE) {
    a = signed_form(g, a, width);
    b = signed_form(g, b, width);
  }
  return LLVMBuildICmp(g->builder, predicates[op], a, b, "");
}

/* The result may have any type, and bits above its width. */
static value_t integer_operation(const struct codegen *g, const struct instruction *instruction,
                                 value_t a, value_t b, value_t c) {
  enum op op = instruction->op;
  unsigned width = instruction->width, from = instruction->from, bits = container(width);
  if (width == 1 && (op == OP_AND || op == OP_OR || op == OP_XOR))
    a = truth_of(g, a), b = truth_of(g, b);
  // clang-format off
  switch (op) {
  case OP_ADD: return binary(g, LLVMAdd, a, b);
  case OP_SUB: return binary(g, LLVMSub, a, b);
  case OP_MUL: return binary(g, LLVMMul, a, b);
  case OP_AND: return binary(g, LLVMAnd, a, b);
  case OP_OR: return binary(g, LLVMOr, a, b);
  case OP_XOR: return binary(g, LLVMXor, a, b);
  case OP_UMULH: case OP_SMULH: case OP_UDIVW: return double_width(g, op, width, a, b, c);
  case OP_UDIV: case OP_SDIV: case OP_UREM: case OP_SREM: return divide(g, op, width, a, b);
  case OP_SHL: case OP_LSHR: case OP_ASHR: return shift(g, op, width, a, b);
  case OP_CTPOP: return intrinsic(g, "llvm.ctpop", a, NULL);
  case OP_CTLZ: case OP_CTTZ: return count_zeros(g, op, width, a);
  case OP_ZEXT: return a;
  case OP_SEXT: return resize(g, signed_form(g, a, from), bits, true);
  case OP_EXTRACT: return with_constant(g, LLVMLShr, a, instruction->low);
  case OP_CONCAT:
    return binary(g, LLVMOr, with_constant(g, LLVMShl, resize(g, a, bits, false), width - from),
                  resize(g, b, bits, false));
  case OP_SELECT: return select_lanes(g, truth_of(g, a), b, c);
  default: return compare(g, op, from, a, b);
  }
  // clang-format on
}

/* Puts the pieces of a concatenation, from bit `low` up, into the halves of a wide value. */
static void place_pieces(const struct codegen *g, struct normalized_expr expr,
                         const value_t *values, uint32_t index, unsigned low, value_t halves[2]) {
  const struct instruction *piece = &expr.instructions[index];
  if (piece->op == OP_CONCAT) {
    place_pieces(g, expr, values, piece->arg[1], low, halves);
    place_pieces(g, expr, values, piece->arg[0], low + piece->width - piece->from, halves);
    return;
  }
  for (unsigned half = low / 32; 32 * half < low + piece->width; half++) {
    value_t part = 32 * half < low ? with_constant(g, LLVMShl, values[index], low - 32 * half)
                                   : with_constant(g, LLVMLShr, values[index], 32 * half - low);
    halves[half] = binary(g, LLVMOr, halves[half], resize(g, part, 32, false));
  }
}

/* A concatenation of more than 32 bits. Its pieces are mostly bytes, so each half is built in lanes
 * of 32 bits, of which a vector holds twice as many. */
static value_t wide_concatenation(const struct codegen *g, struct normalized_expr expr,
                                  const value_t *values, uint32_t index) {
  value_t zero = LLVMConstNull(integers(g, 32)), halves[] = {zero, zero}, order[2 * LANE_BLOCK];
  place_pieces(g, expr, values, index, 0, halves);
  for (unsigned i = 0; i < 2 * g->lanes; i++)
    order[i] = position(g, i / 2 + i % 2 * g->lanes);
  value_t woven = LLVMBuildShuffleVector(g->builder, halves[0], halves[1],
                                         LLVMConstVector(order, 2 * g->lanes), "");
  return cast(g, LLVMBitCast, woven, integers(g, 64));
}

/* What an instruction needs from before the loop. */
static value_t prepare(const struct codegen *g, const struct instruction *instruction,
                       unsigned index) {
  enum op op = instruction->op;
  if (op != OP_CONST && op != OP_INPUT && op != OP_LOOKUP) return NULL;
  value_t place = address(g, parameter(g, ARGUMENTS), 64, position(g, index));
  if (op == OP_CONST) return broadcast(g, load(g, scalar(g, container(instruction->width)), place));
  value_t argument = load(g, scalar(g, 64), place);
  return op == OP_INPUT ? address(g, parameter(g, COLUMNS), 8, argument) : argument;
}

static value_t compute(const struct codegen *g, struct normalized_expr expr, const value_t *values,
                       uint32_t index, value_t first_lane) {
  const struct instruction *instruction = &expr.instructions[index];
  value_t prepared = values[index];
  unsigned width = instruction->width;
  value_t a = values[instruction->arg[0]], b = values[instruction->arg[1]];
  if (instruction->op == OP_CONST) return prepared;
  if (instruction->op == OP_INPUT)
    return resize(g, load(g, integers(g, 8), address(g, prepared, 8, first_lane)), 32, false);
  if (instruction->op == OP_CONCAT && width > 32 && g->lanes > 1)
    return wide_concatenation(g, expr, values, index);
  value_t result = instruction->op == OP_LOOKUP ? codegen_lookup(g, width, a, prepared)
                   : op_table[instruction->op].properties & FLOATS
                       ? codegen_float(g, instruction, a, b)
                       : integer_operation(g, instruction, a, b, values[instruction->arg[2]]);
  bool fits = LLVMGetIntTypeWidth(element_type(g, result)) <= width || instruction->op == OP_ZEXT;
  result = resize(g, result, container(width), false);
  return fits || width == container(width) ? result
                                           : with_constant(g, LLVMAnd, result, width_mask(width));
}

static value_t add_to_scores(const struct codegen *g, value_t result, value_t penalty,
                             value_t first_lane) {
  value_t place = address(g, parameter(g, SCORES), 32, first_lane);
  value_t cost = select_lanes(g, truth_of(g, result), binary(g, LLVMOr, result, penalty),
                              integer_constant(g, result, 0));
  value_t scores = intrinsic(g, "llvm.uadd.sat", load(g, integers(g, 32), place), cost);
  LLVMSetAlignment(LLVMBuildStore(g->builder, scores, place), sizeof(uint32_t));
  return scores;
}

static void build_body(const struct codegen *g, struct normalized_expr expr) {
  LLVMBuilderRef builder = g->builder;
  LLVMBasicBlockRef entry = LLVMAppendBasicBlockInContext(g->context, g->function, "entry");
  LLVMBasicBlockRef loop = LLVMAppendBasicBlockInContext(g->context, g->function, "loop");
  LLVMBasicBlockRef exit = LLVMAppendBasicBlockInContext(g->context, g->function, "exit");
  value_t *values = xcalloc(expr.count, sizeof *values);

  LLVMPositionBuilderAtEnd(builder, entry);
  for (uint32_t i = 0; i < expr.count; i++)
    values[i] = prepare(g, &expr.instructions[i], i);
  value_t penalty = broadcast(g, parameter(g, PENALTY));
  value_t end = cast(g, LLVMZExt, parameter(g, LANE_COUNT), scalar(g, 64));
  LLVMBuildBr(builder, loop);

  LLVMPositionBuilderAtEnd(builder, loop);
  value_t first = LLVMBuildPhi(builder, scalar(g, 64), "first");
  value_t lowest = LLVMBuildPhi(builder, integers(g, 32), "lowest");
  for (uint32_t i = 0; i < expr.count; i++)
    values[i] = compute(g, expr, values, i, first);
  value_t scores = add_to_scores(g, values[expr.count - 1], penalty, first);
  value_t lower = intrinsic(g, "llvm.umin", lowest, scores);
  value_t next = binary(g, LLVMAdd, first, LLVMConstInt(scalar(g, 64), g->lanes, false));
  LLVMBasicBlockRef sources[] = {entry, loop};
  LLVMAddIncoming(first, (value_t[]){LLVMConstNull(scalar(g, 64)), next}, sources, 2);
  LLVMAddIncoming(lowest, (value_t[]){LLVMConstAllOnes(integers(g, 32)), lower}, sources, 2);
  LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntULT, next, end, ""), loop, exit);

  LLVMPositionBuilderAtEnd(builder, exit);
  LLVMBuildRet(builder,
               g->lanes == 1 ? lower : intrinsic(g, "llvm.vector.reduce.umin", lower, NULL));
  free(values);
}

LLVMModuleRef codegen_module(LLVMContextRef context, const char *name, struct normalized_expr expr,
                             enum instruction_set set) {
  const struct instruction_set_info *info = instruction_set_info(set);
  struct codegen g = {context,
                      LLVMModuleCreateWithNameInContext(name, context),
                      LLVMCreateBuilderInContext(context),
                      NULL,
                      info,
                      info->lanes};
  LLVMTypeRef pointer = LLVMPointerTypeInContext(context, 0), word = scalar(&g, 32);
  LLVMTypeRef parameters[PARAMETER_COUNT] = {pointer, pointer, pointer, pointer, word, word};
  g.function =
      LLVMAddFunction(g.module, name, LLVMFunctionType(word, parameters, PARAMETER_COUNT, false));
  unsigned nounwind = LLVMGetEnumAttributeKindForName("nounwind", strlen("nounwind"));
  LLVMAddAttributeAtIndex(g.function, LLVMAttributeFunctionIndex,
                          LLVMCreateEnumAttribute(context, nounwind, 0));
  build_body(&g, expr);
  LLVMDisposeBuilder(g.builder);
  return g.module;
}
