/* Traces the instructions that only compute: arithmetic, comparisons, casts, and moving the parts
 * of wide values. */
#pragma once

#include "pass/trace/body.h"

void trace_computation(struct body *body);

/* The label of an operation of protocol/hooks.h on `count` operands, giving a value of this type;
 * null if it can have none. */
LLVMValueRef operation_label(struct body *body, unsigned code, const LLVMValueRef *operands,
                             unsigned count, LLVMTypeRef result);
/* Gives the current instruction the label of this operation on its first operands. */
void label_as_operation(struct body *body, unsigned code, unsigned count);

/* A comparison of integers in the terms of ops.def, which has no "greater". */
struct comparison {
  enum op op;
  LLVMValueRef operands[2];
};
struct comparison comparison_of(LLVMValueRef icmp);

/* Whether this comparison is used only by a branch. It then needs no label, as the branch's hook
 * takes its operands. */
bool only_decides_branch(LLVMValueRef condition);
