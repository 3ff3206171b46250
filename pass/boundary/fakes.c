#include "pass/boundary/fakes.h"

#include "pass/boundary/callees.h"
#include "pass/boundary/calls.h"
#include "pass/boundary/values.h"
#include "roles/names.h"
#include "support/hash.h"

#include <string.h>

static const char check_names[] =
    "_mock _check_expected _function_called _assert_* _fail UnityAssert* UnityFail";

/* A function with several return statements stores each result in such a variable. */
static bool is_only_returned(const struct unit *unit, LLVMValueRef variable) {
  unsigned stores = 0, returns = 0;
  if (!value_is_variable(unit, variable, &stores)) return false;
  EACH_USER (load, variable) {
    if (!LLVMIsALoadInst(load)) continue;
    EACH_USER (user, load) {
      if (!LLVMIsAReturnInst(user) && !unit_is_inert(unit, user)) return false;
      returns += LLVMIsAReturnInst(user) != NULL;
    }
  }
  return returns;
}

bool fake_returns_constant(const struct unit *unit, LLVMValueRef instruction) {
  bool is_store = LLVMIsAStoreInst(instruction);
  if (!is_store && !(LLVMIsAReturnInst(instruction) && LLVMGetNumOperands(instruction)))
    return false;
  LLVMValueRef number = LLVMGetOperand(instruction, 0);
  return (LLVMIsAConstantInt(number) || LLVMIsAConstantFP(number)) &&
         (!is_store || is_only_returned(unit, LLVMGetOperand(instruction, 1))) &&
         strcmp(ir_name(value_function(instruction)), "main") != 0;
}

/* cmocka's functions take the mock's name first. */
static uint64_t hash_of_mock(LLVMValueRef call) {
  LLVMValueRef name = LLVMGetNumArgOperands(call) ? LLVMGetOperand(call, 0) : NULL;
  LLVMValueRef text = LLVMIsAGlobalVariable(name) ? LLVMGetInitializer(name) : NULL;
  if (!LLVMIsAConstantDataArray(text) || !LLVMIsConstantString(text)) return 0;
  size_t size = 0;
  const char *bytes = LLVMGetAsString(text, &size);
  return hash_bytes(bytes, size, 0);
}

uint64_t fake_will_return(LLVMValueRef call, int index) {
  return index == 3 && strcmp(callee_name(call), "_will_return") == 0 ? hash_of_mock(call) : 0;
}

/* A 0 that is queued for a pointer is no number to change. */
static bool gives_number(LLVMValueRef call) {
  EACH_USER (user, call)
    if (LLVMIsAIntToPtrInst(user)) return false;
  return strcmp(callee_name(call), "_mock") == 0 && value_bits(call) == 64;
}

/*   %n = call i64 @_mock("f", ...)   =>   %m = call i64 @_mock("f", ...)
 *                                         %n = load (call ptr @__symsan_mocked(hash of "f", %m)) */
static void relabel(struct unit *unit, LLVMValueRef call) {
  const struct ir *ir = &unit->ir;
  LLVMValueRef address =
      CALL_HOOK(unit, "mocked", ir->pointer, ir_i64(ir, hash_of_mock(call)), ir_i64(ir, 0));
  LLVMReplaceAllUsesWith(call, LLVMBuildLoad2(ir->builder, ir->i64, address, ""));
  LLVMSetOperand(address, 1, call);
}

void fakes_hook(struct unit *unit, LLVMValueRef function) {
  const struct ir *ir = &unit->ir;
  values_t instructions = unit_instructions(unit, function);
  VEC_EACH (call, &instructions) {
    if (!value_is_call(*call)) continue;
    if (!name_in(callee_name(*call), check_names) || callee_kind(unit, *call) == CALLS_LIBRARY)
      continue;
    LLVMPositionBuilderBefore(ir->builder, *call);
    CALL_HOOK(unit, "mock_check", ir->none, ir_i32(ir, true));
    if (!calls_position_after(unit, *call)) continue;
    CALL_HOOK(unit, "mock_check", ir->none, ir_i32(ir, false));
    if (gives_number(*call)) relabel(unit, *call);
  }
  VEC_FREE(&instructions);
}
