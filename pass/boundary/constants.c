/* One input is one number at one parameter of one callee, in one function. */
#include "pass/boundary/constants.h"

#include "pass/boundary/arguments.h"
#include "pass/boundary/callees.h"
#include "pass/boundary/inputs.h"
#include "pass/boundary/traits.h"
#include "pass/boundary/values.h"
#include "pass/boundary/variadics.h"
#include "roles/names.h"
#include "support/hash.h"

#include <string.h>

/* Why a number that the library gets is no input, or null. */
static const char *doubt_about(struct unit *unit, LLVMValueRef call, int index) {
  if (variadics_pass_pointers(call) && index >= callee_fixed_count(call))
    return "may be a length, as it is among the pointers that a variadic function gets";
  return argument_may_be_length(unit, call, index)
             ? "may be the length of a buffer in the same call"
             : NULL;
}

bool constant_may_change(struct unit *unit, LLVMValueRef call, int index) {
  return callee_may_be_library(callee_kind(unit, call)) && *callee_name(call) &&
         !doubt_about(unit, call, index);
}

/* What a mock is to hand back to the library: gMock's Return(5), or cmocka's will_return(f, 5). */
static bool is_mocks_result(LLVMValueRef call, int index) {
  const char *name = callee_name(call);
  return name_in(name, "_ZN7testing6ReturnI*") || (strcmp(name, "_will_return") == 0 && index == 3);
}

/* `earlier` holds the struct literal of each of the function's inputs so far. */
static void plan_argument(struct unit *unit, LLVMValueRef call, int index, struct table *earlier,
                          planned_constants_t *plan) {
  LLVMValueRef number = LLVMGetOperand(call, index);
  struct source_input input = {.place = place_of_instruction(unit->roles, call),
                               .use_hash = hash_text(callee_name(call), index),
                               .flags = *callee_name(call) ? LITERAL_FOR_CALLEE : 0,
                               .callee = callee_identity(unit, call)};
  bool is_mocked = is_mocks_result(call, index);
  if (is_mocked) input.flags = 0;
  if (!LLVMIsAConstant(number) || !(is_mocked || callee_may_be_library(callee_kind(unit, call))) ||
      !content_append(unit, number, &input.content.bytes))
    return;
  size_t size = input.content.size = input.content.bytes.size;
  input.shape = (struct input_shape){.kind = INPUT_CONSTANT, .element_size = size};
  input.original = unit_bytes(unit, input.content.bytes.data, size);
  const char *doubt = is_mocked ? NULL : doubt_about(unit, call, index);
  if (doubt) {
    input_dismiss(&input, doubt);
    input.use_hash = hash_number(1, input.use_hash);
    input.length_keys = input_length_keys(unit, &(uint64_t){parameter_key(call, index)}, 1);
  }
  uint64_t *literal = table_at(earlier, hash_number(ir_key(number), input.use_hash));
  if (!*literal)
    *literal = ir_key(ir_define(&unit->ir, "__symsan_literal", input_describe(unit, &input), true));
  VEC_PUSH(plan, (struct planned_constant){call, index, (LLVMValueRef)*literal, input.original});
  bytes_free(&input.content.bytes);
}

planned_constants_t constants_plan(struct unit *unit) {
  planned_constants_t plan = {0};
  VEC_EACH (function, &unit->tests) {
    struct table earlier = {0};
    values_t instructions = unit_instructions(unit, *function);
    VEC_EACH (call, &instructions)
      for (int i = 0; value_is_call(*call) && i < (int)LLVMGetNumArgOperands(*call); i++)
        plan_argument(unit, *call, i, &earlier, &plan);
    VEC_FREE(&instructions);
    table_free(&earlier);
  }
  return plan;
}

void constants_hook(struct unit *unit, planned_constants_t *plan) {
  const struct ir *ir = &unit->ir;
  VEC_EACH (planned, plan) {
    LLVMValueRef number = LLVMGetOperand(planned->call, planned->index);
    if (!LLVMIsAConstant(number)) {
      /* It is taken for a literal's length, and loaded. Only the runtime knows if it is one. */
      LLVMPositionBuilderBefore(ir->builder, number);
      LLVMSetOperand(
          number, 0,
          CALL_HOOK(unit, "use", ir->pointer, planned->literal, LLVMGetOperand(number, 0)));
      continue;
    }
    LLVMTypeRef type = LLVMTypeOf(number);
    LLVMPositionBuilderBefore(ir->builder, planned->call);
    LLVMValueRef address = CALL_HOOK(unit, "use", ir->pointer, planned->literal, planned->original);
    number = LLVMBuildLoad2(ir->builder, value_bits(number) == 1 ? ir->i8 : type, address, "");
    LLVMSetAlignment(number, 1);
    LLVMSetOperand(planned->call, planned->index,
                   LLVMBuildTruncOrBitCast(ir->builder, number, type, ""));
  }
  VEC_FREE(plan);
}
