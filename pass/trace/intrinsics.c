#include "pass/trace/intrinsics.h"

#include "pass/trace/calls.h"
#include "pass/trace/values.h"
#include "pass/trace/x86_64.h"
#include "protocol/trace.h"

#include <string.h>

enum form {
  FORM_LANES,   /* a scalar, or each lane on its own */
  FORM_UNFUSED, /* the same, unless the processor would round only once */
  FORM_ACROSS,
  FORM_REDUCE,
  FORM_WITH_OVERFLOW,
  FORM_IDENTITY,
  FORM_MEMCPY,
  FORM_MEMMOVE,
  FORM_MEMSET,
  FORM_UNRELATED, /* the result does not depend on the operands' values */
  FORM_DROPPED,   /* only a hint to the optimiser, which does not see a traced body */
};

static const struct intrinsic {
  const char *name;
  uint8_t form, operands, code;
} intrinsics[] = {
#define INTRINSIC(name, form, operands, code) {name, FORM_##form, operands, code},
#include "pass/trace/intrinsics.def"
#include "pass/trace/x86_64_intrinsics.def"
#undef INTRINSIC
};

static const struct intrinsic *find_intrinsic(LLVMValueRef callee) {
  char buffer[X86_64_NAME_SIZE];
  const char *name = x86_64_table_name(callee, buffer);
  if (!name) return NULL;
  for (const struct intrinsic *known = intrinsics; known < intrinsics + COUNT_OF(intrinsics);
       known++) {
    size_t length = strlen(known->name);
    if (strncmp(name, known->name, length) == 0 && (!name[length] || name[length] == '.'))
      return known;
  }
  return NULL;
}

static bool lanes_agree(LLVMValueRef call, unsigned count) {
  for (unsigned i = 0; i < count; i++)
    if (shape_of(LLVMTypeOf(LLVMGetOperand(call, i))).lanes != shape_of(LLVMTypeOf(call)).lanes)
      return false;
  return true;
}

/* A program may declare a function of its own by the name of one of the C library's. */
static bool is_library_function(LLVMValueRef call, const struct intrinsic *known) {
  if (!LLVMIsDeclaration(LLVMGetCalledValue(call)) || LLVMGetNumArgOperands(call) != 1)
    return false;
  LLVMTypeRef from = LLVMTypeOf(LLVMGetOperand(call, 0)), to = LLVMTypeOf(call);
  bool takes_float = known->code == OP_FSQRT || known->code == DO_ROUND_TO_INTEGER;
  return scalar_width(from) >= 16 && scalar_width(to) &&
         (from == to || known->code == DO_ROUND_TO_INTEGER) &&
         takes_float == (LLVMGetTypeKind(from) != LLVMIntegerTypeKind);
}

static void label_reduction(struct body *body, unsigned code) {
  LLVMValueRef vector = LLVMGetOperand(body->instruction, 0);
  if (!has_label(body, vector)) return;
  struct lane_shape shape = shape_of(LLVMTypeOf(vector));
  set_label(body, body->instruction,
            LABEL_HOOK(body, reduce, operation_constant(body->ir, code, shape, shape.width),
                       label_of(body, vector), spill(body, vector, 0)));
}

static void label_with_overflow(struct body *body, unsigned code) {
  const struct ir *ir = body->ir;
  LLVMValueRef call = body->instruction;
  LLVMValueRef operands[] = {LLVMGetOperand(call, 0), LLVMGetOperand(call, 1)};
  const enum op ops[] = {OP_ADD, OP_SUB, OP_MUL};
  const unsigned codes[] = {ops[(code - DO_SADD_OVERFLOWS) / 2], code};
  LLVMTypeRef pair = LLVMTypeOf(call);
  LLVMValueRef label = ir_i32(ir, 0);
  for (unsigned i = 0; i < 2; i++) {
    LLVMTypeRef type = LLVMStructGetTypeAtIndex(pair, i);
    LLVMValueRef member = operation_label(body, codes[i], operands, 2, type);
    if (!member) return;
    label = LABEL_HOOK(body, insert, label, ir_i32(ir, traced_size(ir, pair)),
                       ir_i64(ir, LLVMOffsetOfElement(ir->layout, pair, i)), member,
                       ir_i32(ir, traced_size(ir, type)));
  }
  set_label(body, call, label);
}

/* The code generator may or may not call the C library for these, and a move must be traced exactly
 * once. So the traced body always calls it, and leaves the labels to the model. */
static bool call_for_memory(struct body *body, const struct intrinsic *known) {
  static const char *const names[] = {"memcpy", "memmove", "memset"};
  const char *name = names[known->form - FORM_MEMCPY];
  LLVMValueRef call = body->instruction;
  LLVMTypeRef second = LLVMTypeOf(LLVMGetOperand(call, 1));
  if (LLVMTypeOf(LLVMGetOperand(call, 0)) != body->ir->pointer ||
      (second != body->ir->pointer && second != body->ir->i8) ||
      strcmp(ir_name(body->source), name) == 0)
    return false;
  call_model(body, name);
  return true;
}

static bool label_result(struct body *body, const struct intrinsic *known) {
  LLVMValueRef call = body->instruction;
  switch (known->form) {
  case FORM_UNFUSED:
  case FORM_LANES:
    if (!lanes_agree(call, known->operands)) return false;
    if (known->form == FORM_UNFUSED && x86_64_has_fma(body->source)) return false;
    /* fall through */
  case FORM_ACROSS:
    label_as_operation(body, known->code, known->operands);
    return true;
  case FORM_REDUCE:
    label_reduction(body, known->code);
    return true;
  case FORM_WITH_OVERFLOW:
    if (shape_of(LLVMTypeOf(LLVMGetOperand(call, 0))).lanes) return false;
    label_with_overflow(body, known->code);
    return true;
  case FORM_IDENTITY:
    share_label(body, call, LLVMGetOperand(call, 0));
    return true;
  default:
    return known->form == FORM_UNRELATED;
  }
}

bool trace_intrinsic(struct body *body) {
  LLVMValueRef callee = LLVMGetCalledValue(body->instruction);
  if (!LLVMIsAFunction(callee)) return false;
  const struct intrinsic *known = find_intrinsic(callee);
  bool is_intrinsic = ir_name_starts(callee, "llvm.");
  if (!is_intrinsic && !(known && is_library_function(body->instruction, known))) return false;
  if (known && known->form == FORM_DROPPED) return true;
  if (known && known->form >= FORM_MEMCPY && known->form <= FORM_MEMSET &&
      call_for_memory(body, known))
    return true;
  LLVMValueRef copy = copy_instruction(body);
  if (!is_intrinsic) LLVMSetTailCall(copy, false);
  if (!known || !label_result(body, known)) lose_operands(body, LOSS_INTRINSIC);
  return true;
}
