/* Shorthands for building LLVM IR in which each value is a vector, with one lane for each
 * candidate. A value has lanes of 32 bits if it fits and of 64 otherwise, with zeros above its
 * width. */
#pragma once

#include "jigsaw/core/bits.h"
#include "jigsaw/jit/normalized_expr.h"
#include "jigsaw/jit/x86_64.h"

#include <llvm-c/Core.h>

/* The parameters of kernel_code. */
enum parameter { ARGUMENTS, COLUMNS, TABLES, SCORES, LANE_COUNT, PENALTY, PARAMETER_COUNT };

struct codegen {
  LLVMContextRef context;
  LLVMModuleRef module;
  LLVMBuilderRef builder;
  LLVMValueRef function;
  const struct instruction_set_info *set;
  unsigned lanes; /* in one vector; 1 means no vectors at all */
};

typedef LLVMValueRef value_t;

/* The bits in a lane that holds a value of this width. */
static inline unsigned container(unsigned width) { return width <= 32 ? 32 : 64; }

static inline LLVMTypeRef scalar(const struct codegen *g, unsigned bits) {
  return LLVMIntTypeInContext(g->context, bits);
}

static inline LLVMTypeRef lanes_of(const struct codegen *g, LLVMTypeRef type) {
  return g->lanes == 1 ? type : LLVMVectorType(type, g->lanes);
}

static inline LLVMTypeRef integers(const struct codegen *g, unsigned bits) {
  return lanes_of(g, scalar(g, bits));
}

static inline LLVMTypeRef floats(const struct codegen *g, unsigned bits) {
  return lanes_of(g, bits == 32 ? LLVMFloatTypeInContext(g->context)
                                : LLVMDoubleTypeInContext(g->context));
}

static inline LLVMTypeRef element_type(const struct codegen *g, value_t value) {
  return g->lanes == 1 ? LLVMTypeOf(value) : LLVMGetElementType(LLVMTypeOf(value));
}

static inline value_t position(const struct codegen *g, unsigned index) {
  return LLVMConstInt(scalar(g, 32), index, false);
}

static inline value_t broadcast(const struct codegen *g, value_t value) {
  if (g->lanes == 1) return value;
  value_t blank = LLVMGetUndef(lanes_of(g, LLVMTypeOf(value)));
  value_t first = LLVMBuildInsertElement(g->builder, blank, value, position(g, 0), "");
  return LLVMBuildShuffleVector(g->builder, first, blank, LLVMConstNull(integers(g, 32)), "");
}

/* A constant of the same type as `like`. */
static inline value_t integer_constant(const struct codegen *g, value_t like, uint64_t value) {
  LLVMTypeRef type = element_type(g, like);
  return broadcast(g, LLVMConstInt(type, value & width_mask(LLVMGetIntTypeWidth(type)), false));
}

static inline value_t binary(const struct codegen *g, LLVMOpcode opcode, value_t a, value_t b) {
  return LLVMBuildBinOp(g->builder, opcode, a, b, "");
}

static inline value_t with_constant(const struct codegen *g, LLVMOpcode opcode, value_t a,
                                    uint64_t b) {
  return binary(g, opcode, a, integer_constant(g, a, b));
}

static inline value_t compare_with(const struct codegen *g, LLVMIntPredicate predicate, value_t a,
                                   uint64_t b) {
  return LLVMBuildICmp(g->builder, predicate, a, integer_constant(g, a, b), "");
}

static inline value_t select_lanes(const struct codegen *g, value_t condition, value_t then,
                                   value_t otherwise) {
  return LLVMBuildSelect(g->builder, condition, then, otherwise, "");
}

/* Truncates or extends each lane. From 64 bits to 32 takes one shuffle, which LLVM does not find by
 * itself. */
static inline value_t resize(const struct codegen *g, value_t value, unsigned bits,
                             bool is_signed) {
  if (g->lanes == 1 || bits != 32 || element_type(g, value) != scalar(g, 64))
    return LLVMBuildIntCast2(g->builder, value, integers(g, bits), is_signed, "");
  value_t order[LANE_BLOCK];
  for (unsigned i = 0; i < g->lanes; i++)
    order[i] = position(g, 2 * i);
  value = LLVMBuildBitCast(g->builder, value, LLVMVectorType(scalar(g, 32), 2 * g->lanes), "");
  return LLVMBuildShuffleVector(g->builder, value, value, LLVMConstVector(order, g->lanes), "");
}

static inline value_t cast(const struct codegen *g, LLVMOpcode opcode, value_t value,
                           LLVMTypeRef type) {
  return LLVMBuildCast(g->builder, opcode, value, type, "");
}

/* Whether each lane is not zero. For a condition that was just extended, this is the condition
 * itself, so that it can stay in a mask register. */
static inline value_t truth_of(const struct codegen *g, value_t value) {
  if (LLVMIsAZExtInst(value) && element_type(g, LLVMGetOperand(value, 0)) == scalar(g, 1))
    return LLVMGetOperand(value, 0);
  return compare_with(g, LLVMIntNE, value, 0);
}

/* Calls an intrinsic that is overloaded on its first operand, if at all. `b` may be null. */
static inline value_t intrinsic(const struct codegen *g, const char *name, value_t a, value_t b) {
  LLVMTypeRef type = LLVMTypeOf(a);
  unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
  value_t callee = LLVMGetIntrinsicDeclaration(g->module, id, &type, LLVMIntrinsicIsOverloaded(id));
  return LLVMBuildCall2(g->builder, LLVMGlobalGetValueType(callee), callee, (value_t[]){a, b},
                        b ? 2 : 1, "");
}

/* Sign-extends a value to fill its lanes. */
static inline value_t signed_form(const struct codegen *g, value_t value, unsigned width) {
  unsigned spare = container(width) - width;
  return spare ? with_constant(g, LLVMAShr, with_constant(g, LLVMShl, value, spare), spare) : value;
}

static inline value_t address(const struct codegen *g, value_t base, unsigned bits, value_t index) {
  return LLVMBuildGEP2(g->builder, scalar(g, bits), base, &index, 1, "");
}

static inline value_t load(const struct codegen *g, LLVMTypeRef type, value_t from) {
  value_t value = LLVMBuildLoad2(g->builder, type, from, "");
  LLVMSetAlignment(value, 1);
  return value;
}

static inline value_t parameter(const struct codegen *g, enum parameter which) {
  return LLVMGetParam(g->function, which);
}

/* A constant of the same type as `like`. */
static inline value_t float_constant(const struct codegen *g, value_t like, double value) {
  return broadcast(g, LLVMConstReal(element_type(g, like), value));
}
