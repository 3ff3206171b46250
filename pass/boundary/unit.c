/* Walking a unit's code, and adding hooks and data to it. */
#include "pass/boundary/unit.h"

#include "roles/names.h"
#include "support/hash.h"

bool unit_is_inert(const struct unit *unit, LLVMValueRef user) {
  if (!LLVMIsAInstruction(user) || ir_is_own_access(&unit->ir, user)) return true;
  return LLVMIsAIntrinsicInst(user) &&
         name_in(ir_name(LLVMGetCalledValue(user)),
                 "llvm.lifetime.* llvm.dbg.* llvm.invariant.* llvm.objectsize.* llvm.is.constant.* "
                 "llvm.assume llvm.*annotation* llvm.fake.use");
}

values_t unit_instructions(const struct unit *unit, LLVMValueRef function) {
  values_t list = {0};
  for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
       block = LLVMGetNextBasicBlock(block))
    EACH_INSTRUCTION (instruction, block)
      if (!unit_is_inert(unit, instruction)) VEC_PUSH(&list, instruction);
  return list;
}

operands_t unit_operands_of(const struct unit *unit, LLVMValueRef value) {
  operands_t operands = {0};
  for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
    struct operand operand = {LLVMGetUser(use), 0};
    if (unit_is_inert(unit, operand.user)) continue;
    while (LLVMGetOperandUse(operand.user, operand.index) != use)
      operand.index++;
    VEC_PUSH(&operands, operand);
  }
  return operands;
}

bool unit_can_hook(LLVMValueRef function) {
  return ir_is_defined(function) && !ir_is_bare(function);
}

bool unit_is_test(const struct unit *unit, LLVMValueRef function) {
  return unit_can_hook(function) && place_of_function(unit->roles, function).role == ROLE_TEST;
}

uint64_t unit_size_of(const struct unit *unit, LLVMTypeRef type) {
  return LLVMABISizeOfType(unit->layout, type);
}

void unit_position_after(const struct unit *unit, LLVMValueRef instruction) {
  LLVMPositionBuilderBefore(unit->ir.builder, LLVMGetNextInstruction(instruction));
  LLVMSetCurrentDebugLocation2(unit->ir.builder, NULL);
}

void unit_position_at_head(const struct unit *unit, LLVMBasicBlockRef block) {
  ir_position_at_head(&unit->ir, block);
  LLVMSetCurrentDebugLocation2(unit->ir.builder, NULL);
}

LLVMValueRef unit_call_hook(const struct unit *unit, const char *name, LLVMTypeRef result,
                            LLVMValueRef *arguments, unsigned count) {
  LLVMTypeRef types[5];
  for (unsigned i = 0; i < count; i++)
    types[i] = LLVMTypeOf(arguments[i]);
  LLVMTypeRef type = LLVMFunctionType(result, types, count, false);
  LLVMValueRef hook = ir_declare(&unit->ir, name, type);
  ir_add_attribute(&unit->ir, hook, "nounwind");
  return LLVMBuildCall2(unit->ir.builder, type, hook, arguments, count, "");
}

LLVMValueRef unit_bytes(const struct unit *unit, const void *bytes, size_t size) {
  LLVMValueRef content = LLVMConstStringInContext(unit->ir.context, bytes, size, false);
  return ir_define(&unit->ir, "__symsan_bytes", content, true);
}

LLVMValueRef unit_text(struct unit *unit, const char *text) {
  if (!text) return LLVMConstNull(unit->ir.pointer);
  uint64_t *global = table_at(&unit->texts, hash_text(text, 0));
  if (!*global) *global = ir_key(unit_bytes(unit, text, strlen(text)));
  return (LLVMValueRef)*global;
}

struct unit unit_open(LLVMModuleRef module) {
  struct unit unit = {.ir = ir_open(module),
                      .layout = LLVMGetModuleDataLayout(module),
                      .roles = roles_create(module)};
  EACH_FUNCTION (function, module)
    if (unit_is_test(&unit, function)) VEC_PUSH(&unit.tests, function);
  return unit;
}

void unit_close(struct unit *unit) {
  VEC_FREE(&unit->tests);
  VEC_FREE(&unit->loose_numbers);
  table_free(&unit->callees);
  table_free(&unit->texts);
  table_free(&unit->keys);
  roles_destroy(unit->roles);
  ir_close(&unit->ir);
}
