/* Describes call sites, and puts hooks around them. */
#include "pass/boundary/calls.h"

#include "pass/boundary/arguments.h"
#include "pass/boundary/callees.h"
#include "pass/boundary/values.h"
#include "protocol/boundary.h"
#include "protocol/calls.h"
#include "roles/names.h"
#include "support/hash.h"

#include <llvm-c/DebugInfo.h>

static unsigned recorded_arguments(LLVMValueRef call) {
  unsigned count = LLVMGetNumArgOperands(call);
  return count < CALLS_MAX_ARGUMENTS ? count : CALLS_MAX_ARGUMENTS;
}

static bool is_floating(LLVMValueRef value) {
  LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(value));
  return kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind || kind == LLVMX86_FP80TypeKind;
}

/* IR has no signedness, except where a narrow result must be extended. */
static enum result_type result_type(LLVMValueRef call) {
  unsigned bits = value_bits(call);
  if (is_floating(call)) return RETURNS_DOUBLE;
  if (bits >= 32 || (bits && callee_has_attribute(call, LLVMAttributeReturnIndex, "signext")))
    return RETURNS_SIGNED;
  return bits || value_is_pointer(call) ? RETURNS_UNSIGNED : RETURNS_NOTHING;
}

static bool calls_destructor(LLVMValueRef call) {
  return name_in(callee_name(call), "_ZN*D[012]Ev");
}

/* With optimisation, clang calls a base's destructor in place of one that adds nothing. */
static const char *stable_name(LLVMValueRef call) {
  return calls_destructor(call) ? "~" : callee_name(call);
}

static uint32_t shorten(uint64_t hash) { return (uint32_t)hash ? (uint32_t)hash : 1; }

/* `seen` counts the calls of each callee at each place, which a macro can put several at. How
 * often clang repeats a destructor depends on the variant, so those of one place are one site. */
static uint32_t site_id(struct unit *unit, LLVMValueRef call, struct table *seen) {
  struct source_place place = place_of_function(unit->roles, value_function(call));
  uint64_t hash = hash_text(place.function, hash_text(place.file, 0));
  hash = hash_number(LLVMGetDebugLocLine(call), hash_number(LLVMGetDebugLocColumn(call), hash));
  hash = hash_text(stable_name(call), hash);
  return shorten(calls_destructor(call) ? hash : hash_number((*table_at(seen, hash))++, hash));
}

static LLVMValueRef describe_site(struct unit *unit, LLVMValueRef call, struct table *seen) {
  const struct ir *ir = &unit->ir;
  uint32_t id = site_id(unit, call, seen);
  uint32_t callee = *callee_name(call) ? shorten(hash_text(stable_name(call), 0)) : id;
  unsigned pointers = 0;
  for (unsigned i = 0; i < recorded_arguments(call); i++)
    pointers |= value_is_pointer(LLVMGetOperand(call, i)) << i;
  bool constant_index =
      unit_is_test(unit, value_function(call)) && arguments_have_constant_index(unit, call);
  LLVMValueRef site =
      RECORD(unit, ir_i64(ir, callee_identity(unit, call)), ir_i32(ir, id), ir_i32(ir, callee),
             unit_byte(unit, recorded_arguments(call)), unit_byte(unit, pointers),
             unit_byte(unit, result_type(call)), unit_byte(unit, constant_index));
  return ir_define(ir, "__symsan_site", site, true);
}

/* The format of a variadic call, unless it is a constant that no run will change. */
static LLVMValueRef changeable_format(LLVMValueRef call) {
  int index = callee_format_index(call);
  if (index < 0 || LLVMIsAConstant(LLVMGetOperand(call, index))) return NULL;
  return LLVMGetOperand(call, index);
}

void calls_plan(struct unit *unit, LLVMValueRef function, planned_calls_t *plan) {
  struct table seen = {0};
  values_t instructions = unit_instructions(unit, function);
  VEC_EACH (instruction, &instructions) {
    LLVMValueRef call = *instruction;
    /* Before optimisation only musttail marks a call, and nothing may follow that. */
    if (!value_is_call(call) || (LLVMIsACallInst(call) && LLVMIsTailCall(call))) continue;
    if (callee_may_be_library(callee_kind(unit, call)))
      VEC_PUSH(plan, (struct planned_call){call, describe_site(unit, call, &seen)});
    else if (changeable_format(call) && unit_is_test(unit, function))
      VEC_PUSH(plan, (struct planned_call){call, NULL});
  }
  VEC_FREE(&instructions);
  table_free(&seen);
}

bool calls_position_after(const struct unit *unit, LLVMValueRef call) {
  if (LLVMIsACallInst(call)) {
    unit_position_after(unit, call);
    return true;
  }
  /* Clang shares an invoke's destination only if the callee never returns. */
  LLVMBasicBlockRef next = LLVMGetNormalDest(call);
  if (LLVMGetNextUse(LLVMGetFirstUse(LLVMBasicBlockAsValue(next)))) return false;
  unit_position_at_head(unit, next);
  return true;
}

/* A scalar as 64 bits, a floating one as a double; anything else as 0. */
static LLVMValueRef widen(const struct ir *ir, LLVMValueRef value, bool is_signed) {
  LLVMBuilderRef builder = ir->builder;
  if (value_is_pointer(value)) return LLVMBuildPtrToInt(builder, value, ir->i64, "");
  if (value_bits(value)) return LLVMBuildIntCast2(builder, value, ir->i64, is_signed, "");
  if (!is_floating(value)) return ir_i64(ir, 0);
  value = LLVMBuildFPCast(builder, value, LLVMDoubleTypeInContext(ir->context), "");
  return LLVMBuildBitCast(builder, value, ir->i64, "");
}

static LLVMValueRef hook_before(struct unit *unit, LLVMValueRef call, LLVMValueRef site) {
  const struct ir *ir = &unit->ir;
  LLVMValueRef arguments[2 + CALLS_MAX_ARGUMENTS] = {
      site, *callee_name(call) ? LLVMConstNull(ir->pointer) : LLVMGetCalledValue(call)};
  for (unsigned i = 0; i < recorded_arguments(call); i++) {
    LLVMValueRef argument = LLVMGetOperand(call, i);
    arguments[2 + i] = widen(ir, argument, value_bits(argument) >= 32);
  }
  LLVMTypeRef type = LLVMFunctionType(ir->i32, (LLVMTypeRef[]){ir->pointer, ir->pointer}, 2, true);
  LLVMValueRef hook = ir_declare(ir, "__symsan_call", type);
  ir_add_attribute(ir, hook, "nounwind");
  return LLVMBuildCall2(ir->builder, type, hook, arguments, 2 + recorded_arguments(call), "");
}

void calls_hook(struct unit *unit, const struct planned_call *planned) {
  const struct ir *ir = &unit->ir;
  LLVMValueRef call = planned->call;
  LLVMPositionBuilderBefore(ir->builder, call);
  if (changeable_format(call)) CALL_HOOK(unit, "format", ir->none, changeable_format(call));
  if (!planned->site) return;
  LLVMValueRef crossing = hook_before(unit, call, planned->site);
  if (calls_position_after(unit, call))
    CALL_HOOK(unit, "return", ir->none, crossing,
              widen(ir, call, result_type(call) == RETURNS_SIGNED));
}
