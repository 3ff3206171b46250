#include "jigsaw/jit/codegen_float.h"

/* The bits of a float. Every NaN becomes the same one, as in the reference evaluator. */
static value_t pattern_of(const struct codegen *g, value_t x, unsigned width) {
  value_t bits = cast(g, LLVMBitCast, x, integers(g, width));
  return select_lanes(g, LLVMBuildFCmp(g->builder, LLVMRealUNO, x, x, ""),
                      integer_constant(g, bits, quiet_nan(width)), bits);
}

static value_t bounded_by(const struct codegen *g, LLVMRealPredicate predicate, value_t x,
                          double limit) {
  return LLVMBuildFCmp(g->builder, predicate, x, float_constant(g, x, limit), "");
}

/* Gives 0 for a float that does not fit, where LLVM's own conversion would give poison. */
static value_t to_integer(const struct codegen *g, value_t x, unsigned width, bool is_signed) {
  double limit = (double)sign_bit(width) * (is_signed ? 1 : 2), least = is_signed ? -limit : 0;
  x = LLVMBuildFPCast(g->builder, x, floats(g, 64), "");
  value_t above = least - 1 == least ? bounded_by(g, LLVMRealOGE, x, least)
                                     : bounded_by(g, LLVMRealOGT, x, least - 1);
  value_t fits = binary(g, LLVMAnd, above, bounded_by(g, LLVMRealOLT, x, limit));
  return cast(g, is_signed ? LLVMFPToSI : LLVMFPToUI,
              select_lanes(g, fits, x, LLVMConstNull(LLVMTypeOf(x))),
              integers(g, container(width)));
}

value_t codegen_float(const struct codegen *g, const struct instruction *instruction, value_t a,
                      value_t b) {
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
