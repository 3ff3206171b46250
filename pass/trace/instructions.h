/* The tracing of each kind of instruction. A trace_* function copies the body's current instruction
 * and adds its hooks. */
#pragma once

#include "pass/trace/body.h"

/* values.c: whatever only computes. */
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

/* memory.c */
bool is_static_alloca(LLVMValueRef instruction);
/* The alloca has been copied. */
void begin_local(struct body *body, LLVMValueRef alloca);
void note_escaping_globals(struct body *body);
void trace_address(struct body *body);
void trace_load(struct body *body);
void trace_store(struct body *body);
void trace_atomic(struct body *body);

/* calls.c */
void receive_arguments(struct body *body);
void forget_passed_labels(struct body *body);
/* A call, invoke or callbr. After an invoke, the body's block is on the edge of a normal return. */
void trace_call(struct body *body);
/* Calls this function of the C library instead of the current instruction, with three arguments. */
void call_model(struct body *body, const char *name);
void trace_return(struct body *body);

/* intrinsics.c. False, and does nothing, if the callee is an ordinary function. */
bool trace_intrinsic(struct body *body, LLVMValueRef callee);

/* control.c */
/* A comparison that needs no label, as the hook of the branch after it takes its operands. */
bool only_decides_branch(LLVMValueRef condition);
void trace_jump(struct body *body);
