/* One input is one number at one parameter of one callee, in one function; or one number that a
 * fake returns. */
#include "pass/boundary/constants.h"

#include "pass/boundary/arguments.h"
#include "pass/boundary/callees.h"
#include "pass/boundary/fakes.h"
#include "pass/boundary/inputs.h"
#include "pass/boundary/traits.h"
#include "pass/boundary/values.h"
#include "pass/boundary/variadics.h"
#include "pass/variant.h"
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

/* `earlier` holds the struct literal of each of the function's inputs so far. */
static void plan_operand(struct unit *unit, struct operand operand, struct source_input *input,
                         struct table *earlier, planned_constants_t *plan) {
  LLVMValueRef number = LLVMGetOperand(operand.user, operand.index);
  size_t size = input->content.size = input->content.bytes.size;
  input->shape = (struct input_shape){.kind = INPUT_CONSTANT, .element_size = size};
  input->original = unit_bytes(unit, input->content.bytes.data, size);
  uint64_t *literal = table_at(earlier, hash_number(ir_key(number), input->use_hash));
  if (!*literal)
    *literal = ir_key(ir_define(&unit->ir, "__symsan_literal", input_describe(unit, input), true));
  VEC_PUSH(plan, (struct planned_constant){operand.user, operand.index, (LLVMValueRef)*literal,
                                           input->original});
  bytes_free(&input->content.bytes);
}

static void plan_argument(struct unit *unit, LLVMValueRef call, int index, struct table *earlier,
                          planned_constants_t *plan) {
  LLVMValueRef number = LLVMGetOperand(call, index);
  uint64_t mock = fake_will_return(call, index);
  struct source_input input = {.place = place_of_instruction(unit->roles, call),
                               .use_hash = hash_text(callee_name(call), index + mock),
                               .flags = *callee_name(call) ? LITERAL_FOR_CALLEE : 0,
                               .callee = mock ? mock : callee_identity(unit, call)};
  bool is_mocked = mock || name_in(callee_name(call), "_ZN7testing6ReturnI*"); /* gMock's */
  if (is_mocked) input.flags = mock ? LITERAL_FOR_MOCK : 0;
  if (!LLVMIsAConstant(number) || !(is_mocked || callee_may_be_library(callee_kind(unit, call))) ||
      !content_append(unit, number, &input.content.bytes))
    return;
  const char *doubt = is_mocked ? NULL : doubt_about(unit, call, index);
  if (doubt) {
    input_dismiss(&input, doubt);
    input.use_hash = hash_number(1, input.use_hash);
    input.length_keys = input_length_keys(unit, &(uint64_t){parameter_key(call, index)}, 1);
  }
  plan_operand(unit, (struct operand){call, index}, &input, earlier, plan);
}

static void plan_result(struct unit *unit, LLVMValueRef instruction, struct table *earlier,
                        planned_constants_t *plan) {
  struct source_input input = {.place = place_of_instruction(unit->roles, instruction),
                               .use_hash = hash_text("return", 0),
                               .flags = LITERAL_FOR_CALLER,
                               .callee = CALLEE_IS_OTHER};
  if (content_append(unit, LLVMGetOperand(instruction, 0), &input.content.bytes))
    plan_operand(unit, (struct operand){instruction, 0}, &input, earlier, plan);
}

planned_constants_t constants_plan(struct unit *unit) {
  planned_constants_t plan = {0};
  VEC_EACH (function, &unit->tests) {
    struct table earlier = {0};
    values_t instructions = unit_instructions(unit, *function);
    VEC_EACH (each, &instructions) {
      for (int i = 0; value_is_call(*each) && i < (int)LLVMGetNumArgOperands(*each); i++)
        plan_argument(unit, *each, i, &earlier, &plan);
      if (fake_returns_constant(unit, *each)) plan_result(unit, *each, &earlier, &plan);
    }
    VEC_FREE(&instructions);
    table_free(&earlier);
  }
  return plan;
}

/* The load must be traced. ASan would check both of its ends, which are always the runtime's. */
static LLVMValueRef load_constant(const struct ir *ir, LLVMTypeRef type, LLVMValueRef address) {
  if (variant_to_build() == VARIANT_SANITIZER) return ir_load(ir, type, address);
  LLVMValueRef load = LLVMBuildLoad2(ir->builder, type, address, "");
  LLVMSetAlignment(load, 1);
  return load;
}

void constants_hook(struct unit *unit, planned_constants_t *plan) {
  const struct ir *ir = &unit->ir;
  VEC_EACH (planned, plan) {
    LLVMValueRef number = LLVMGetOperand(planned->user, planned->index);
    if (!LLVMIsAConstant(number)) {
      /* It is taken for a literal's length, and loaded. Only the runtime knows if it is one. */
      LLVMPositionBuilderBefore(ir->builder, number);
      LLVMSetOperand(
          number, 0,
          CALL_HOOK(unit, "use", ir->pointer, planned->literal, LLVMGetOperand(number, 0)));
      continue;
    }
    LLVMTypeRef type = LLVMTypeOf(number);
    LLVMPositionBuilderBefore(ir->builder, planned->user);
    LLVMValueRef address = CALL_HOOK(unit, "use", ir->pointer, planned->literal, planned->original);
    number = load_constant(ir, value_bits(number) == 1 ? ir->i8 : type, address);
    LLVMSetOperand(planned->user, planned->index,
                   LLVMBuildTruncOrBitCast(ir->builder, number, type, ""));
  }
  VEC_FREE(plan);
}
