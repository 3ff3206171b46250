#include "pass/trace/calls.h"

#include "pass/trace/x86_64.h"
#include "protocol/trace.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

void forget_passed_labels(struct body *body) {
  among_copies(body);
  ir_store(body->ir, ir_i32(body->ir, 0), THREAD_MEMBER(body, waiting));
}

static LLVMValueRef read_waiting(struct body *body) {
  among_copies(body);
  LLVMValueRef waiting = ir_load(body->ir, body->ir->i32, THREAD_MEMBER(body, waiting));
  forget_passed_labels(body);
  return waiting;
}

static void receive(struct body *body, LLVMValueRef value, LLVMValueRef waiting, unsigned slot) {
  const struct ir *ir = body->ir;
  if (!needs_label(value) || !traced_size(ir, LLVMTypeOf(value))) return;
  unsigned width = scalar_width(LLVMTypeOf(value));
  guard_on(body, waiting);
  set_label(body, value,
            LABEL_HOOK(body, take, waiting, ir_i32(ir, slot), ir_i32(ir, width),
                       width ? bits_of(body, value) : ir_i64(ir, 0)));
}

static void receive_variadic(struct body *body, LLVMValueRef waiting) {
  const struct ir *ir = body->ir;
  LLVMValueRef list = add_local(body, LLVMArrayType(ir->i64, X86_64_VA_LIST_WORDS));
  among_copies(body);
  ir_call_intrinsic(ir, "llvm.va_start", list);
  ALWAYS_HOOK(body, take_variadic, waiting, ir_i32(ir, LLVMCountParams(body->source)), list);
  ir_call_intrinsic(ir, "llvm.va_end", list);
}

void receive_arguments(struct body *body) {
  const struct ir *ir = body->ir;
  LLVMValueRef function = body->source, waiting = read_waiting(body);
  for (unsigned i = 0, byvals = 0; i < LLVMCountParams(function); i++) {
    LLVMValueRef parameter = LLVMGetParam(function, i);
    LLVMAttributeRef byval = ir_attribute(function, i + 1, "byval");
    if (byval)
      ALWAYS_HOOK(body, take_byval, ir_i32(ir, byvals++), copy_of(body, parameter),
                  ir_i64(ir, LLVMABISizeOfType(ir->layout, LLVMGetTypeAttributeValue(byval))));
    else if (i < SLOT_ARGUMENTS)
      receive(body, parameter, waiting, i);
  }
  if (LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function)) &&
      LLVMGetFunctionCallConv(function) == LLVMCCallConv)
    receive_variadic(body, waiting);
}

static void pass_label(struct body *body, LLVMValueRef value, unsigned slot) {
  if (has_label(body, value))
    PASSING_HOOK(body, pass, ir_i32(body->ir, slot), label_of(body, value));
}

static bool is_byval(LLVMValueRef call, unsigned index) {
  return LLVMGetCallSiteEnumAttribute(call, index + 1,
                                      LLVMGetEnumAttributeKindForName("byval", strlen("byval")));
}

static bool is_defined_here(LLVMValueRef callee) {
  return LLVMIsAFunction(callee) && !LLVMIsDeclaration(callee);
}

/* So that a loss is counted when unknown code computes a result from labelled memory. */
static void pass_memory(struct body *body, LLVMValueRef argument) {
  LLVMValueRef call = body->instruction;
  if (LLVMTypeOf(argument) != body->ir->pointer || LLVMIsConstant(argument) || !needs_label(call) ||
      is_defined_here(LLVMGetCalledValue(call)))
    return;
  guard_on_memory(body, argument, 1);
  PASSING_HOOK(body, pass_memory, copy_of(body, argument));
}

static void pass_arguments(struct body *body) {
  const struct ir *ir = body->ir;
  LLVMValueRef call = body->instruction;
  uint32_t floats = 0;
  for (unsigned i = 0, byvals = 0; i < LLVMGetNumArgOperands(call); i++) {
    LLVMValueRef argument = LLVMGetOperand(call, i);
    if (is_byval(call, i)) {
      among_copies(body);
      if (byvals < BYVAL_MAX)
        ir_store(ir, copy_of(body, argument), THREAD_MEMBER(body, byval[byvals++]));
    } else if (i < SLOT_ARGUMENTS) {
      pass_label(body, argument, i);
      pass_memory(body, argument);
      floats |= (uint32_t)x86_64_is_float_argument(LLVMTypeOf(argument)) << i;
    } else if (has_label(body, argument)) {
      HOOK(body, lose, label_of(body, argument), ir_i32(ir, LOSS_ARGUMENTS));
    }
  }
  if (body->in_segment && LLVMIsFunctionVarArg(LLVMGetCalledFunctionType(call))) {
    among_hooks(body);
    ir_store(ir, ir_i32(ir, floats), THREAD_MEMBER(body, floats));
  }
}

/* Stores the current site, so that a libc model can attribute its constraints to its caller. */
static void store_site(struct body *body) {
  among_copies(body);
  ir_store(body->ir, site_number(body, sites_other(body->sites, body->instruction)),
           THREAD_MEMBER(body, site));
}

/* Nothing may come between such a call and its return; its result's label simply stays waiting. */
static bool is_tail_call(LLVMValueRef call) {
  if (!LLVMIsACallInst(call) || !LLVMIsTailCall(call)) return false;
  LLVMValueRef next = LLVMGetNextInstruction(call);
  return LLVMIsAReturnInst(next) &&
         (LLVMGetNumOperands(next) ? LLVMGetOperand(next, 0) == call : !LLVMGetFirstUse(call));
}

static void continue_on_normal_edge(struct body *body, LLVMValueRef invoke) {
  LLVMBasicBlockRef edge = LLVMAppendBasicBlockInContext(body->ir->context, body->target, "");
  LLVMMoveBasicBlockAfter(edge, body->block);
  LLVMSetNormalDest(invoke, edge);
  body->block = edge;
}

static void call_traced_body(struct body *body, LLVMValueRef copy, LLVMValueRef callee) {
  LLVMValueRef clone = (LLVMValueRef)table_get(body->clones, ir_key(callee));
  LLVMLinkage linkage = clone ? LLVMGetLinkage(callee) : LLVMExternalLinkage;
  if (linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage)
    LLVMSetOperand(copy, LLVMGetNumOperands(copy) - 1, clone);
}

void trace_call(struct body *body) {
  LLVMValueRef call = body->instruction, callee = LLVMGetCalledValue(call);
  bool is_assembly = LLVMIsAInlineAsm(callee);
  bool is_traced = !is_assembly && !ir_name_starts(callee, "__symsan_");
  if (is_assembly) lose_operands(body, LOSS_ASSEMBLY);
  if (is_traced) {
    pin(body, callee);
    pass_arguments(body);
  }
  end_segment(body);
  if (is_traced && !is_defined_here(callee)) store_site(body);

  LLVMValueRef copy = copy_instruction(body);
  if (LLVMIsAInvokeInst(call)) continue_on_normal_edge(body, copy);
  if (!is_traced) return;
  call_traced_body(body, copy, callee);
  /* The code generator would expand a short memcmp, and its model would never hear of it. */
  if (!is_defined_here(callee)) ir_add_attribute(body->ir, copy, "nobuiltin");
  if (is_tail_call(call)) return;
  if (needs_label(call))
    receive(body, call, read_waiting(body), SLOT_RESULT);
  else
    forget_passed_labels(body);
}

void call_model(struct body *body, const char *name) {
  const struct ir *ir = body->ir;
  LLVMValueRef arguments[3];
  LLVMTypeRef types[3];
  for (unsigned i = 0; i < 3; i++)
    pass_label(body, LLVMGetOperand(body->instruction, i), i);
  end_segment(body);
  store_site(body);
  for (unsigned i = 0; i < 3; i++) {
    LLVMValueRef argument = copy_of(body, LLVMGetOperand(body->instruction, i));
    types[i] = LLVMTypeOf(argument) == ir->pointer ? ir->pointer : i == 1 ? ir->i32 : ir->i64;
    arguments[i] = LLVMBuildZExtOrBitCast(ir->builder, argument, types[i], "");
  }
  LLVMTypeRef type = LLVMFunctionType(ir->pointer, types, 3, false);
  LLVMValueRef call =
      LLVMBuildCall2(ir->builder, type, ir_declare(ir, name, type), arguments, 3, "");
  if (body->target == body->source)
    LLVMInstructionSetDebugLoc(call, LLVMInstructionGetDebugLoc(body->instruction));
  ir_add_attribute(ir, call, "nobuiltin");
  forget_passed_labels(body);
}

void trace_return(struct body *body) {
  if (LLVMGetNumOperands(body->instruction))
    pass_label(body, LLVMGetOperand(body->instruction, 0), SLOT_RESULT);
  end_segment(body);
  copy_instruction(body);
}
