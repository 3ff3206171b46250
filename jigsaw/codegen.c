/* Vector IR for a shape. A value lives in lanes of 32 bits if it fits and of 64 otherwise, with
 * zeros above its width. Every operation is made total, so the code neither traps nor has poison.
 *
 *   entry: broadcast the constants
 *   loop:  load each variable's lanes, compute, add to the scores; until all lanes are done
 *   exit:  return the lowest score */
#include "jigsaw/codegen.h"

#include "jigsaw/bits.h"
#include "support/alloc.h"

#include <llvm-c/Core.h>

enum parameter { ARGUMENTS, COLUMNS, TABLES, SCORES, LANE_COUNT, PENALTY, PARAMETER_COUNT };

struct codegen {
  LLVMContextRef context;
  LLVMModuleRef module;
  LLVMBuilderRef builder;
  LLVMValueRef function;
  unsigned lanes; /* in one vector; 1 means no vectors at all */
};

typedef LLVMValueRef value_t;

static unsigned container(unsigned width) { return width <= 32 ? 32 : 64; }

static LLVMTypeRef scalar(const struct codegen *g, unsigned bits) {
  return LLVMIntTypeInContext(g->context, bits);
}

static LLVMTypeRef lanes_of(const struct codegen *g, LLVMTypeRef type) {
  return g->lanes == 1 ? type : LLVMVectorType(type, g->lanes);
}

static LLVMTypeRef integers(const struct codegen *g, unsigned bits) {
  return lanes_of(g, scalar(g, bits));
}

static LLVMTypeRef floats(const struct codegen *g, unsigned bits) {
  return lanes_of(g, bits == 32 ? LLVMFloatTypeInContext(g->context)
                                : LLVMDoubleTypeInContext(g->context));
}

static LLVMTypeRef element_type(const struct codegen *g, value_t value) {
  return g->lanes == 1 ? LLVMTypeOf(value) : LLVMGetElementType(LLVMTypeOf(value));
}

static value_t position(const struct codegen *g, unsigned index) {
  return LLVMConstInt(scalar(g, 32), index, false);
}

static value_t broadcast(const struct codegen *g, value_t value) {
  if (g->lanes == 1) return value;
  value_t blank = LLVMGetUndef(lanes_of(g, LLVMTypeOf(value)));
  value_t first = LLVMBuildInsertElement(g->builder, blank, value, position(g, 0), "");
  return LLVMBuildShuffleVector(g->builder, first, blank, LLVMConstNull(integers(g, 32)), "");
}

/* A constant of the same type as `like`. */
static value_t number(const struct codegen *g, value_t like, uint64_t value) {
  LLVMTypeRef type = element_type(g, like);
  return broadcast(g, LLVMConstInt(type, value & width_mask(LLVMGetIntTypeWidth(type)), false));
}

static value_t binary(const struct codegen *g, LLVMOpcode opcode, value_t a, value_t b) {
  return LLVMBuildBinOp(g->builder, opcode, a, b, "");
}

static value_t with(const struct codegen *g, LLVMOpcode opcode, value_t a, uint64_t b) {
  return binary(g, opcode, a, number(g, a, b));
}

static value_t test(const struct codegen *g, LLVMIntPredicate predicate, value_t a, uint64_t b) {
  return LLVMBuildICmp(g->builder, predicate, a, number(g, a, b), "");
}

static value_t choose(const struct codegen *g, value_t condition, value_t then, value_t otherwise) {
  return LLVMBuildSelect(g->builder, condition, then, otherwise, "");
}

/* The low halves of two vectors come together in one shuffle, which LLVM does not find alone. */
static value_t resize(const struct codegen *g, value_t value, unsigned bits, bool is_signed) {
  if (g->lanes == 1 || bits != 32 || element_type(g, value) != scalar(g, 64))
    return LLVMBuildIntCast2(g->builder, value, integers(g, bits), is_signed, "");
  value_t order[LANE_BLOCK];
  for (unsigned i = 0; i < g->lanes; i++)
    order[i] = position(g, 2 * i);
  value = LLVMBuildBitCast(g->builder, value, LLVMVectorType(scalar(g, 32), 2 * g->lanes), "");
  return LLVMBuildShuffleVector(g->builder, value, value, LLVMConstVector(order, g->lanes), "");
}

static value_t cast(const struct codegen *g, LLVMOpcode opcode, value_t value, LLVMTypeRef type) {
  return LLVMBuildCast(g->builder, opcode, value, type, "");
}

/* Whether a value is other than zero. One of a single bit is taken from before its widening, so
 * that conditions stay in the processor's masks. */
static value_t truth_of(const struct codegen *g, value_t value) {
  if (LLVMIsAZExtInst(value) && element_type(g, LLVMGetOperand(value, 0)) == scalar(g, 1))
    return LLVMGetOperand(value, 0);
  return test(g, LLVMIntNE, value, 0);
}

/* Calls an intrinsic that is overloaded on its first operand, if at all. `b` may be null. */
static value_t intrinsic(const struct codegen *g, const char *name, value_t a, value_t b) {
  LLVMTypeRef type = LLVMTypeOf(a);
  unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
  value_t callee = LLVMGetIntrinsicDeclaration(g->module, id, &type, LLVMIntrinsicIsOverloaded(id));
  return LLVMBuildCall2(g->builder, LLVMGlobalGetValueType(callee), callee, (value_t[]){a, b},
                        b ? 2 : 1, "");
}

/* Copies the sign into the container's bits above the width. */
static value_t signed_form(const struct codegen *g, value_t value, unsigned width) {
  unsigned spare = container(width) - width;
  return spare ? with(g, LLVMAShr, with(g, LLVMShl, value, spare), spare) : value;
}

static value_t address(const struct codegen *g, value_t base, unsigned bits, value_t index) {
  return LLVMBuildGEP2(g->builder, scalar(g, bits), base, &index, 1, "");
}

static value_t load(const struct codegen *g, LLVMTypeRef type, value_t from) {
  value_t value = LLVMBuildLoad2(g->builder, type, from, "");
  LLVMSetAlignment(value, 1);
  return value;
}

static value_t parameter(const struct codegen *g, enum parameter which) {
  return LLVMGetParam(g->function, which);
}

/* A constant of the same type as `like`. */
static value_t real(const struct codegen *g, value_t like, double value) {
  return broadcast(g, LLVMConstReal(element_type(g, like), value));
}

/* All ones where the divisor is zero. Doubles divide numbers of 32 bits exactly, and in lanes:
 * (a + 0.5) / b is further from an integer than rounding can move it. A constant's reciprocal is
 * taken before the loop. */
static value_t quotient(const struct codegen *g, value_t a, value_t b) {
  value_t zero = test(g, LLVMIntEQ, b, 0), divisor = choose(g, zero, number(g, b, 1), b), result;
  if (g->lanes > 1 && LLVMGetIntTypeWidth(element_type(g, a)) == 32) {
    value_t x = cast(g, LLVMUIToFP, a, floats(g, 64));
    value_t y = cast(g, LLVMUIToFP, divisor, floats(g, 64));
    value_t reciprocal = binary(g, LLVMFDiv, real(g, y, 1), y);
    value_t ratio = binary(g, LLVMFMul, binary(g, LLVMFAdd, x, real(g, x, 0.5)), reciprocal);
    result = cast(g, LLVMFPToUI, ratio, integers(g, 32));
  } else {
    result = binary(g, LLVMUDiv, a, divisor);
  }
  return choose(g, zero, number(g, a, UINT64_MAX), result);
}

static value_t negate_if(const struct codegen *g, value_t sign, value_t value) {
  return binary(g, LLVMSub, binary(g, LLVMXor, value, sign), sign);
}

static value_t divide(const struct codegen *g, enum op op, unsigned width, value_t a, value_t b) {
  value_t result;
  if (op == OP_SDIV || op == OP_SREM) {
    a = signed_form(g, a, width);
    b = signed_form(g, b, width);
    value_t a_sign = with(g, LLVMAShr, a, container(width) - 1);
    value_t b_sign = with(g, LLVMAShr, b, container(width) - 1);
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
  if (op != OP_UDIVW) return with(g, LLVMLShr, binary(g, LLVMMul, a, b), width);
  return quotient(g, binary(g, LLVMOr, with(g, LLVMShl, a, width), b), resize(g, c, bits, false));
}

/* Vector shifts give zero for an amount that is too large, so they need no test for one. */
static value_t shift(const struct codegen *g, enum op op, unsigned width, value_t a, value_t b) {
  static const char *const total_shifts[2][2] = {
      {"llvm.x86.avx2.psrlv.d.256", "llvm.x86.avx2.psllv.d.256"},
      {"llvm.x86.avx512.psrlv.d.512", "llvm.x86.avx512.psllv.d.512"}};
  unsigned bits = container(width);
  if (op == OP_ASHR)
    return binary(g, LLVMAShr, signed_form(g, a, width),
                  intrinsic(g, "llvm.umin", b, number(g, b, bits - 1)));
  if (bits == 32 && g->lanes >= 8)
    return intrinsic(g, total_shifts[g->lanes == 16][op == OP_SHL], a, b);
  return choose(g, test(g, LLVMIntULT, b, bits), binary(g, op == OP_SHL ? LLVMShl : LLVMLShr, a, b),
                number(g, a, 0));
}

static value_t count_zeros(const struct codegen *g, enum op op, unsigned width, value_t a) {
  value_t total = LLVMConstInt(scalar(g, 1), 0, false);
  if (op == OP_CTTZ)
    return intrinsic(g, "llvm.cttz", with(g, LLVMOr, a, ~width_mask(width)), total);
  return with(g, LLVMSub, intrinsic(g, "llvm.ctlz", a, total), container(width) - width);
}

/* The elements at these offsets, with other bits above them. Lanes load whole containers, so none
 * starts after the aligned one in which the table ends: that keeps it within the table's pages. */
static value_t gather(const struct codegen *g, unsigned bits, value_t table, value_t size,
                      value_t offsets) {
  LLVMTypeRef word = scalar(g, 64);
  value_t start = cast(g, LLVMPtrToInt, table, word);
  value_t end = binary(g, LLVMAdd, start, binary(g, LLVMSub, size, LLVMConstInt(word, 1, false)));
  end = binary(g, LLVMAnd, end, LLVMConstInt(word, -(uint64_t)(bits / 8), false));
  value_t last = broadcast(g, cast(g, LLVMTrunc, binary(g, LLVMSub, end, start), scalar(g, 32)));
  value_t from = intrinsic(g, "llvm.smin", offsets, last), places = address(g, table, 8, from);
  LLVMTypeRef types[] = {integers(g, bits), LLVMTypeOf(places)};
  static const char name[] = "llvm.masked.gather";
  value_t callee =
      LLVMGetIntrinsicDeclaration(g->module, LLVMLookupIntrinsicID(name, strlen(name)), types, 2);
  value_t all = LLVMConstAllOnes(integers(g, 1)), unused = LLVMGetUndef(types[0]);
  unsigned count = LLVMCountParams(callee); /* up to LLVM 21, the second is the alignment */
  value_t arguments[] = {places, count == 4 ? position(g, 1) : all, count == 4 ? all : unused,
                         unused};
  value_t words =
      LLVMBuildCall2(g->builder, LLVMGlobalGetValueType(callee), callee, arguments, count, "");
  value_t skipped = with(g, LLVMShl, binary(g, LLVMSub, offsets, from), 3);
  return binary(g, LLVMLShr, words, resize(g, skipped, bits, false));
}

/* A lane that is past the end reads the first element, or the arguments if there is none. */
static value_t look_up(const struct codegen *g, unsigned width, value_t index, value_t argument) {
  LLVMBuilderRef builder = g->builder;
  LLVMTypeRef word = scalar(g, 64);
  value_t count = binary(g, LLVMLShr, argument, LLVMConstInt(word, 32, false));
  value_t start = binary(g, LLVMAnd, argument, LLVMConstInt(word, UINT32_MAX, false));
  value_t table = choose(g, LLVMBuildIsNull(builder, count, ""), parameter(g, ARGUMENTS),
                         address(g, parameter(g, TABLES), 8, start));
  value_t limit =
      broadcast(g, LLVMBuildIntCast2(builder, count, element_type(g, index), false, ""));
  value_t inside = LLVMBuildICmp(builder, LLVMIntULT, index, limit, "");
  value_t at = resize(g, choose(g, inside, index, number(g, index, 0)), 32, false);
  value_t offsets = with(g, LLVMMul, at, width / 8);
  value_t size = binary(g, LLVMMul, intrinsic(g, "llvm.umax", count, LLVMConstInt(word, 1, false)),
                        LLVMConstInt(word, width / 8, false));
  value_t element = g->lanes == 1 ? load(g, scalar(g, width), address(g, table, 8, offsets))
                                  : gather(g, container(width), table, size, offsets);
  return choose(g, inside, element, number(g, element, 0));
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
  case OP_EXTRACT: return with(g, LLVMLShr, a, instruction->low);
  case OP_CONCAT:
    return binary(g, LLVMOr, with(g, LLVMShl, resize(g, a, bits, false), width - from),
                  resize(g, b, bits, false));
  case OP_SELECT: return choose(g, truth_of(g, a), b, c);
  default: return compare(g, op, from, a, b);
  }
  // clang-format on
}

static value_t pattern_of(const struct codegen *g, value_t x, unsigned width) {
  value_t bits = cast(g, LLVMBitCast, x, integers(g, width));
  return choose(g, LLVMBuildFCmp(g->builder, LLVMRealUNO, x, x, ""),
                number(g, bits, quiet_nan(width)), bits);
}

static value_t bounded_by(const struct codegen *g, LLVMRealPredicate predicate, value_t x,
                          double limit) {
  return LLVMBuildFCmp(g->builder, predicate, x, real(g, x, limit), "");
}

static value_t to_integer(const struct codegen *g, value_t x, unsigned width, bool is_signed) {
  double limit = (double)sign_bit(width) * (is_signed ? 1 : 2), least = is_signed ? -limit : 0;
  x = LLVMBuildFPCast(g->builder, x, floats(g, 64), "");
  value_t above = least - 1 == least ? bounded_by(g, LLVMRealOGE, x, least)
                                     : bounded_by(g, LLVMRealOGT, x, least - 1);
  value_t fits = binary(g, LLVMAnd, above, bounded_by(g, LLVMRealOLT, x, limit));
  return cast(g, is_signed ? LLVMFPToSI : LLVMFPToUI,
              choose(g, fits, x, LLVMConstNull(LLVMTypeOf(x))), integers(g, container(width)));
}

static value_t float_operation(const struct codegen *g, const struct instruction *instruction,
                               value_t a, value_t b) {
  enum op op = instruction->op;
  unsigned width = instruction->width, from = instruction->from;
  if (op == OP_SITOFP)
    return pattern_of(g, cast(g, LLVMSIToFP, signed_form(g, a, from), floats(g, width)), width);
  if (op == OP_UITOFP) return pattern_of(g, cast(g, LLVMUIToFP, a, floats(g, width)), width);
  value_t x = cast(g, LLVMBitCast, a, floats(g, from));
  value_t y = op_table[op].operands == 2 ? cast(g, LLVMBitCast, b, floats(g, from)) : NULL;
  // clang-format off
  switch (op) {
  case OP_FADD: return pattern_of(g, binary(g, LLVMFAdd, x, y), width);
  case OP_FSUB: return pattern_of(g, binary(g, LLVMFSub, x, y), width);
  case OP_FMUL: return pattern_of(g, binary(g, LLVMFMul, x, y), width);
  case OP_FDIV: return pattern_of(g, binary(g, LLVMFDiv, x, y), width);
  case OP_FSQRT: return pattern_of(g, intrinsic(g, "llvm.sqrt", x, NULL), width);
  case OP_FFLOOR: return pattern_of(g, intrinsic(g, "llvm.floor", x, NULL), width);
  case OP_FCAST: return pattern_of(g, LLVMBuildFPCast(g->builder, x, floats(g, width), ""), width);
  case OP_FPTOSI: case OP_FPTOUI: return to_integer(g, x, width, op == OP_FPTOSI);
  case OP_FEQ: return LLVMBuildFCmp(g->builder, LLVMRealOEQ, x, y, "");
  case OP_FLT: return LLVMBuildFCmp(g->builder, LLVMRealOLT, x, y, "");
  default: return LLVMBuildFCmp(g->builder, LLVMRealOLE, x, y, "");
  }
  // clang-format on
}

/* Puts the pieces of a concatenation, from bit `low` up, into the halves of a wide value. */
static void place_pieces(const struct codegen *g, struct shape shape, const value_t *values,
                         uint32_t index, unsigned low, value_t halves[2]) {
  const struct instruction *piece = &shape.instructions[index];
  if (piece->op == OP_CONCAT) {
    place_pieces(g, shape, values, piece->arg[1], low, halves);
    place_pieces(g, shape, values, piece->arg[0], low + piece->width - piece->from, halves);
    return;
  }
  for (unsigned half = low / 32; 32 * half < low + piece->width; half++) {
    value_t part = 32 * half < low ? with(g, LLVMShl, values[index], low - 32 * half)
                                   : with(g, LLVMLShr, values[index], 32 * half - low);
    halves[half] = binary(g, LLVMOr, halves[half], resize(g, part, 32, false));
  }
}

/* A wide number is mostly made of bytes, and twice as many of those fit a vector of halves. */
static value_t wide_concatenation(const struct codegen *g, struct shape shape,
                                  const value_t *values, uint32_t index) {
  value_t zero = LLVMConstNull(integers(g, 32)), halves[] = {zero, zero}, order[2 * LANE_BLOCK];
  place_pieces(g, shape, values, index, 0, halves);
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

static value_t compute(const struct codegen *g, struct shape shape, const value_t *values,
                       uint32_t index, value_t first_lane) {
  const struct instruction *instruction = &shape.instructions[index];
  value_t prepared = values[index];
  unsigned width = instruction->width;
  value_t a = values[instruction->arg[0]], b = values[instruction->arg[1]];
  if (instruction->op == OP_CONST) return prepared;
  if (instruction->op == OP_INPUT)
    return resize(g, load(g, integers(g, 8), address(g, prepared, 8, first_lane)), 32, false);
  if (instruction->op == OP_CONCAT && width > 32 && g->lanes > 1)
    return wide_concatenation(g, shape, values, index);
  value_t result = instruction->op == OP_LOOKUP ? look_up(g, width, a, prepared)
                   : op_table[instruction->op].properties & FLOATS
                       ? float_operation(g, instruction, a, b)
                       : integer_operation(g, instruction, a, b, values[instruction->arg[2]]);
  bool fits = LLVMGetIntTypeWidth(element_type(g, result)) <= width || instruction->op == OP_ZEXT;
  result = resize(g, result, container(width), false);
  return fits || width == container(width) ? result : with(g, LLVMAnd, result, width_mask(width));
}

static value_t add_to_scores(const struct codegen *g, value_t result, value_t penalty,
                             value_t first_lane) {
  value_t place = address(g, parameter(g, SCORES), 32, first_lane);
  value_t cost =
      choose(g, truth_of(g, result), binary(g, LLVMOr, result, penalty), number(g, result, 0));
  value_t scores = intrinsic(g, "llvm.uadd.sat", load(g, integers(g, 32), place), cost);
  LLVMSetAlignment(LLVMBuildStore(g->builder, scores, place), sizeof(uint32_t));
  return scores;
}

static void build_body(const struct codegen *g, struct shape shape) {
  LLVMBuilderRef builder = g->builder;
  LLVMBasicBlockRef entry = LLVMAppendBasicBlockInContext(g->context, g->function, "entry");
  LLVMBasicBlockRef loop = LLVMAppendBasicBlockInContext(g->context, g->function, "loop");
  LLVMBasicBlockRef exit = LLVMAppendBasicBlockInContext(g->context, g->function, "exit");
  value_t *values = xcalloc(shape.count, sizeof *values);

  LLVMPositionBuilderAtEnd(builder, entry);
  for (uint32_t i = 0; i < shape.count; i++)
    values[i] = prepare(g, &shape.instructions[i], i);
  value_t penalty = broadcast(g, parameter(g, PENALTY));
  value_t end = cast(g, LLVMZExt, parameter(g, LANE_COUNT), scalar(g, 64));
  LLVMBuildBr(builder, loop);

  LLVMPositionBuilderAtEnd(builder, loop);
  value_t first = LLVMBuildPhi(builder, scalar(g, 64), "first");
  value_t lowest = LLVMBuildPhi(builder, integers(g, 32), "lowest");
  for (uint32_t i = 0; i < shape.count; i++)
    values[i] = compute(g, shape, values, i, first);
  value_t scores = add_to_scores(g, values[shape.count - 1], penalty, first);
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

LLVMModuleRef codegen_module(LLVMContextRef context, const char *name, struct shape shape,
                             enum instruction_set set) {
  static const unsigned lanes[SET_COUNT] = {1, 4, 8, 16};
  struct codegen g = {context, LLVMModuleCreateWithNameInContext(name, context),
                      LLVMCreateBuilderInContext(context), NULL, lanes[set]};
  LLVMTypeRef pointer = LLVMPointerTypeInContext(context, 0), word = scalar(&g, 32);
  LLVMTypeRef parameters[PARAMETER_COUNT] = {pointer, pointer, pointer, pointer, word, word};
  g.function =
      LLVMAddFunction(g.module, name, LLVMFunctionType(word, parameters, PARAMETER_COUNT, false));
  unsigned nounwind = LLVMGetEnumAttributeKindForName("nounwind", strlen("nounwind"));
  LLVMAddAttributeAtIndex(g.function, LLVMAttributeFunctionIndex,
                          LLVMCreateEnumAttribute(context, nounwind, 0));
  build_body(&g, shape);
  LLVMDisposeBuilder(g.builder);
  return g.module;
}
