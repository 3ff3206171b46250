/* Tells test cases from helpers, and hooks both. A case is where a run ends, so mistaking a helper
 * for one loses the test's later calls, and the reverse only makes runs longer. */
#include "pass/boundary/frames.h"

#include "pass/boundary/callees.h"
#include "pass/boundary/calls.h"
#include "pass/boundary/values.h"
#include "pass/ir/debug.h"
#include "pass/variant.h"
#include "protocol/boundary.h"
#include "roles/names.h"
#include "support/hash.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

static const char case_names[] =
    "test* *test *_test_* *should* doctest_anon_func* catch2_internal* "
    "*c_a_t_c_h_t_e_s_t*";
static const char preparing_names[] = "main setup* set_up* *setup *set_up *setup_fn init* *_init "
                                      "prepare* before* *fixture operator* createtest ~*";

/* gMock comes to these for a call that breaks an expectation, and for one that has no action. */
static const char mock_default_names[] =
    "_ZNK7testing8internal14FunctionMocker*23DescribeDefaultActionTo* "
    "_ZN7testing12DefaultValueI[!v]*E3GetEv";

struct callers {
  unsigned direct;
  bool from_main, indirect;
};

static struct callers callers_of(LLVMValueRef function) {
  struct callers callers = {0};
  EACH_USER (user, function) {
    if (value_is_call(user) && LLVMGetCalledValue(user) == function) {
      callers.direct++;
      callers.from_main |= strcmp(ir_name(value_function(user)), "main") == 0;
    } else {
      callers.indirect = true;
    }
  }
  return callers;
}

/* A case is run once, by name or by a framework, and returns nothing that a test could go on with.
 */
static bool is_case(struct unit *unit, LLVMValueRef function, const char *name,
                    struct callers callers) {
  unsigned parameters = LLVMCountParams(function);
  if (!*name || callers.direct > 1 || part_in(name, strlen(name), preparing_names) ||
      name_in(ir_name(function), "_ZN*C[12]E* __cxx_global* _GLOBAL__*") ||
      (parameters && ir_attribute(function, 1, "sret")))
    return false;
  if (part_in(name, strlen(name), case_names)) return true;
  LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(function));
  if (result != unit->ir.none && LLVMGetTypeKind(result) != LLVMIntegerTypeKind) return false;
  if (callers.direct) return callers.from_main && parameters <= 1;
  if (parameters == 1) return result == unit->ir.none; /* cmocka's fixtures return a status */
  return parameters == 0 || (parameters == 2 && callers.indirect);
}

static enum frame_kind frame_kind(struct unit *unit, LLVMValueRef function) {
  char *name = debug_string(unit->ir.context, LLVMGetSubprogram(function), DEBUG_NAME);
  struct callers callers = callers_of(function);
  bool found = is_case(unit, function, name, callers);
  free(name);
  if (!found) return FRAME_HELPER;
  return callers.indirect && LLVMCountParams(function) <= 1 ? FRAME_REGISTERED_CASE : FRAME_CASE;
}

/* A frame has an address of its own only if the function is never inlined, nor split or replaced.
 */
static bool can_have_frame(LLVMValueRef function, const values_t *instructions) {
  VEC_EACH (instruction, instructions)
    if (LLVMIsACallInst(*instruction) && LLVMIsTailCall(*instruction)) return false;
  return !ir_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline") &&
         !ir_attribute(function, LLVMAttributeFunctionIndex, "presplitcoroutine");
}

/* As the runtime's ARCH_FRAME. llvm.addressofreturnaddress gives the same, but compiles slowly. */
static LLVMValueRef frame_of_hooks(const struct unit *unit) {
  const struct ir *ir = &unit->ir;
  LLVMValueRef frame = ir_call_intrinsic(ir, "llvm.frameaddress", ir_i32(ir, 0));
  return ir_offset(ir, frame, LLVMPointerSize(ir->layout));
}

static void hook_frame(struct unit *unit, LLVMValueRef function, const values_t *instructions) {
  const struct ir *ir = &unit->ir;
  ir_add_attribute(ir, function, "noinline");
  unit_position_at_head(unit, LLVMGetEntryBasicBlock(function));
  LLVMValueRef address = frame_of_hooks(unit);
  LLVMValueRef outer =
      CALL_HOOK(unit, "enter", ir->i64, address, ir_i32(ir, frame_kind(unit, function)));
  VEC_EACH (instruction, instructions) {
    if (!LLVMIsAReturnInst(*instruction) && !LLVMIsAResumeInst(*instruction)) continue;
    LLVMPositionBuilderBefore(ir->builder, *instruction);
    CALL_HOOK(unit, "leave", ir->none, address, outer);
  }
}

static void call_plain_hook(struct unit *unit, const char *name) {
  unit_call_hook(unit, name, unit->ir.none, NULL, 0);
}

static bool calls_one_of(LLVMValueRef instruction, const char *names) {
  return value_is_call(instruction) && name_in(callee_name(instruction), names);
}

static void hook_catches(struct unit *unit, const values_t *instructions, bool every_pad) {
  VEC_EACH (instruction, instructions) {
    if (every_pad && LLVMIsALandingPadInst(*instruction))
      unit_position_at_head(unit, LLVMGetInstructionParent(*instruction));
    else if (!calls_one_of(*instruction, "*setjmp __cxa_begin_catch") ||
             !calls_position_after(unit, *instruction))
      continue;
    if (LLVMIsALandingPadInst(*instruction) && variant_to_build() != VARIANT_INSTRUMENTED)
      CALL_HOOK(unit, "thrown", unit->ir.none,
                LLVMBuildExtractValue(unit->ir.builder, *instruction, 0, ""));
    call_plain_hook(unit, "__symsan_land");
  }
}

void frames_hook_test(struct unit *unit, LLVMValueRef function) {
  values_t instructions = unit_instructions(unit, function);
  if (can_have_frame(function, &instructions)) hook_frame(unit, function, &instructions);
  hook_catches(unit, &instructions, true);
  VEC_EACH (instruction, &instructions) {
    if (!calls_one_of(*instruction, "__assert_fail abort")) continue;
    LLVMPositionBuilderBefore(unit->ir.builder, *instruction);
    call_plain_hook(unit, "__symsan_give_up");
  }
  VEC_FREE(&instructions);
}

void frames_hook_framework(struct unit *unit, LLVMValueRef function) {
  values_t instructions = unit_instructions(unit, function);
  hook_catches(unit, &instructions, false);
  if (name_in(ir_name(function), mock_default_names)) {
    unit_position_at_head(unit, LLVMGetEntryBasicBlock(function));
    CALL_HOOK(unit, "mock_default", unit->ir.none,
              ir_i32(&unit->ir, (uint32_t)hash_text(ir_name(function), 0) | 1));
  }
  VEC_FREE(&instructions);
}
