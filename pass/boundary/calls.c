/* Describes call sites, and puts hooks around them. */
#include "pass/boundary/calls.h"

#include "pass/boundary/arguments.h"
#include "pass/boundary/callees.h"
#include "pass/boundary/values.h"
#include "pass/boundary/variadics.h"
#include "pass/variant.h"
#include "protocol/boundary.h"
#include "protocol/call_trace.h"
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

/* With optimisation, clang calls a base's destructor in place of one that adds nothing. */
static const char *stable_name(LLVMValueRef call) {
  return callee_is_destructor(call) ? "~" : callee_name(call);
}

static uint32_t shorten(uint64_t hash) { return (uint32_t)hash ? (uint32_t)hash : 1; }

/* `seen` counts the calls of each callee at each place, which a macro can put several at. How
 * often clang repeats a destructor depends on the variant, so those of one place are one site. */
static uint32_t site_id(struct unit *unit, LLVMValueRef call, struct table *seen) {
  struct source_place place = place_of_function(unit->roles, value_function(call));
  uint64_t hash = hash_text(place.function, hash_text(place.file, 0));
  hash = hash_number(LLVMGetDebugLocLine(call), hash_number(LLVMGetDebugLocColumn(call), hash));
  hash = hash_text(stable_name(call), hash);
  return shorten(callee_is_destructor(call) ? hash : hash_number((*table_at(seen, hash))++, hash));
}

static bool is_only_shown(struct unit *unit, LLVMValueRef value, int depth);

static bool only_shows(struct unit *unit, LLVMValueRef user, int depth) {
  unsigned stores;
  if (LLVMIsACastInst(user)) return is_only_shown(unit, user, depth);
  if (value_is_call(user))
    return name_in(callee_name(user),
                   "printf fprintf __printf_chk __fprintf_chk putchar _ZNSolsE?");
  if (!LLVMIsAStoreInst(user) || depth ||
      !value_is_variable(unit, LLVMGetOperand(user, 1), &stores))
    return false;
  EACH_USER (load, LLVMGetOperand(user, 1))
    if (LLVMIsALoadInst(load) && !is_only_shown(unit, load, depth + 1)) return false;
  return true;
}

/* Whether a value is unused or printed, perhaps by way of one variable. */
static bool is_only_shown(struct unit *unit, LLVMValueRef value, int depth) {
  EACH_USER (user, value)
    if (!unit_is_inert(unit, user) && !only_shows(unit, user, depth)) return false;
  return true;
}

static enum object_role object_role(LLVMValueRef call) {
  const char *name = callee_name(call);
  unsigned count = LLVMGetNumArgOperands(call);
  if (!count || !value_is_pointer(LLVMGetOperand(call, 0))) return OBJECT_IS_USED;
  if (callee_has_attribute(call, 1, "sret") || name_in(name, "_ZN*C[12][EI]*"))
    return OBJECT_IS_INITIALISED;
  if (callee_is_destructor(call)) return OBJECT_IS_RELEASED;
  /* A method leaves its object to the destructor. */
  if (name_in(name, "_ZN*")) return OBJECT_IS_USED;
  if (count == 1 &&
      part_in(name, strlen(name),
              "*free* *destroy* *delete* *release* *close* *dispose* *decref* *unref* *cleanup* "
              "*fini *finalize *deinit* *uninit* *_del *_end"))
    return OBJECT_IS_RELEASED;
  return part_in(name, strlen(name), "*init* *create* *open* *setup* *_new*")
             ? OBJECT_IS_INITIALISED
             : OBJECT_IS_USED;
}

static LLVMValueRef describe_site(struct unit *unit, LLVMValueRef call, uint32_t id) {
  const struct ir *ir = &unit->ir;
  uint32_t callee = *callee_name(call) ? shorten(hash_text(stable_name(call), 0)) : id;
  unsigned pointers = 0;
  for (unsigned i = 0; i < recorded_arguments(call); i++)
    pointers |= value_is_pointer(LLVMGetOperand(call, i)) << i;
  bool constant_index =
      unit_is_test(unit, value_function(call)) && arguments_have_constant_index(unit, call);
  LLVMValueRef site =
      RECORD(unit, ir_i64(ir, callee_identity(unit, call)), ir_i32(ir, id), ir_i32(ir, callee),
             unit_byte(unit, recorded_arguments(call)), unit_byte(unit, pointers),
             unit_byte(unit, result_type(call)), unit_byte(unit, constant_index),
             unit_byte(unit, is_only_shown(unit, call, 0)), unit_byte(unit, object_role(call)),
             ir_i32(ir, *callee_name(call) ? shorten(hash_text(callee_name(call), 0)) : 0));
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
    bool may_cross = callee_may_be_library(callee_kind(unit, call));
    if (!may_cross && (callee_fixed_count(call) < 0 || !unit_is_test(unit, function))) continue;
    uint32_t id = site_id(unit, call, &seen);
    VEC_PUSH(plan, (struct planned_call){call, may_cross ? describe_site(unit, call, id) : NULL,
                                         variadics_describe(unit, call, id)});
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

static LLVMValueRef target_of(const struct ir *ir, LLVMValueRef call) {
  return *callee_name(call) ? LLVMConstNull(ir->pointer) : LLVMGetCalledValue(call);
}

static LLVMValueRef hook_before(struct unit *unit, LLVMValueRef call, LLVMValueRef site) {
  const struct ir *ir = &unit->ir;
  LLVMValueRef arguments[3 + CALLS_MAX_ARGUMENTS] = {site, target_of(ir, call)};
  unsigned count = 2;
  for (unsigned i = 0; i < recorded_arguments(call); i++) {
    LLVMValueRef argument = LLVMGetOperand(call, i);
    arguments[count++] = widen(ir, argument, value_bits(argument) >= 32);
  }
  /* Where nothing is made to fail, the address would only keep an inlined function alive. */
  if (object_role(call) == OBJECT_IS_RELEASED)
    arguments[count++] = variant_to_build() == VARIANT_INSTRUMENTED
                             ? ir_i64(ir, 0)
                             : widen(ir, LLVMGetCalledValue(call), false);
  LLVMTypeRef type = LLVMFunctionType(ir->i32, (LLVMTypeRef[]){ir->pointer, ir->pointer}, 2, true);
  LLVMValueRef hook = ir_declare(ir, "__symsan_call", type);
  ir_add_attribute(ir, hook, "nounwind");
  return LLVMBuildCall2(ir->builder, type, hook, arguments, count, "");
}

/* What a register holds of a struct: a number, a pointer, or two floats. */
static LLVMValueRef register_bits(const struct ir *ir, LLVMValueRef part) {
  LLVMTypeRef type = LLVMTypeOf(part);
  LLVMTypeKind kind = LLVMGetTypeKind(type);
  if (kind == LLVMFloatTypeKind) part = LLVMBuildBitCast(ir->builder, part, ir->i32, "");
  if (kind == LLVMVectorTypeKind && LLVMGetVectorSize(type) == 2 &&
      LLVMGetTypeKind(LLVMGetElementType(type)) == LLVMFloatTypeKind)
    part = LLVMBuildBitCast(ir->builder, part, ir->i64, "");
  return widen(ir, part, false);
}

static enum word_kind word_kind_of(LLVMValueRef argument) {
  switch (LLVMGetTypeKind(LLVMTypeOf(argument))) {
  case LLVMIntegerTypeKind:
    return value_bits(argument) <= 32 ? WORD_INT : WORD_LONG;
  case LLVMFloatTypeKind:
    return WORD_FLOAT;
  case LLVMDoubleTypeKind:
    return WORD_DOUBLE;
  case LLVMPointerTypeKind:
    return WORD_POINTER;
  default:
    return WORD_OTHER;
  }
}

static void hook_words(struct unit *unit, LLVMValueRef call, LLVMValueRef site) {
  const struct ir *ir = &unit->ir;
  unsigned count = LLVMGetNumArgOperands(call);
  if (variant_to_build() != VARIANT_SANITIZER || count > CALL_TRACE_MAX_WORDS) return;
  char kinds[CALL_TRACE_MAX_WORDS + 1] = "";
  for (unsigned i = 0; i < count; i++)
    kinds[i] = (char)word_kind_of(LLVMGetOperand(call, i));
  if (count <= CALLS_MAX_ARGUMENTS && callee_fixed_count(call) < 0 && !strchr(kinds, WORD_FLOAT) &&
      !strchr(kinds, WORD_OTHER))
    return;
  LLVMValueRef arguments[2 + CALL_TRACE_MAX_WORDS] = {site, unit_text(unit, kinds)};
  for (unsigned i = 0; i < count; i++) {
    LLVMValueRef argument = LLVMGetOperand(call, i);
    arguments[2 + i] = kinds[i] == WORD_OTHER ? register_bits(ir, argument)
                                              : widen(ir, argument, value_bits(argument) >= 32);
  }
  LLVMTypeRef type = LLVMFunctionType(ir->none, (LLVMTypeRef[]){ir->pointer, ir->pointer}, 2, true);
  LLVMValueRef hook = ir_declare(ir, "__symsan_words", type);
  ir_add_attribute(ir, hook, "nounwind");
  LLVMBuildCall2(ir->builder, type, hook, arguments, 2 + count, "");
}

static void hook_result_words(struct unit *unit, LLVMValueRef call, LLVMValueRef crossing) {
  const struct ir *ir = &unit->ir;
  LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(call));
  bool is_pair = kind == LLVMStructTypeKind && LLVMCountStructElementTypes(LLVMTypeOf(call)) == 2;
  if (variant_to_build() == VARIANT_INSTRUMENTED || (!is_pair && kind != LLVMVectorTypeKind))
    return;
  LLVMValueRef first = is_pair ? LLVMBuildExtractValue(ir->builder, call, 0, "") : call;
  LLVMValueRef second = is_pair ? LLVMBuildExtractValue(ir->builder, call, 1, "") : ir_i64(ir, 0);
  first = register_bits(ir, first);
  CALL_HOOK(unit, "result_words", ir->none, crossing, first, register_bits(ir, second));
}

void calls_hook(struct unit *unit, const struct planned_call *planned) {
  const struct ir *ir = &unit->ir;
  LLVMValueRef call = planned->call;
  LLVMPositionBuilderBefore(ir->builder, call);
  LLVMValueRef text = changeable_format(call), followed = NULL;
  if (planned->variadic)
    followed = CALL_HOOK(unit, "variadic_call", ir->i32, planned->variadic, target_of(ir, call),
                         text ? text : LLVMConstNull(ir->pointer));
  else if (text)
    CALL_HOOK(unit, "format", ir->none, text);
  if (planned->site) hook_words(unit, call, planned->site);
  LLVMValueRef crossing = planned->site ? hook_before(unit, call, planned->site) : NULL;
  if (!calls_position_after(unit, call)) return;
  if (crossing) hook_result_words(unit, call, crossing);
  if (crossing)
    CALL_HOOK(unit, "return", ir->none, crossing,
              widen(ir, call, result_type(call) == RETURNS_SIGNED));
  if (followed) CALL_HOOK(unit, "variadic_return", ir->none, followed);
}
