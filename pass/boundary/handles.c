/* Globals are found through the operands of test functions, and locals by how they are filled. */
#include "pass/boundary/handles.h"

#include "pass/boundary/locals.h"
#include "pass/boundary/values.h"

struct search {
  struct unit *unit;
  objects_t objects;
  struct table numbers; /* address to 1 + its index in `objects`, or NOT_AN_OBJECT */
  struct table fills;   /* instructions that are part of a local's initialisation */
};

#define NOT_AN_OBJECT UINT64_MAX

static struct test_object *object_at(struct search *search, LLVMValueRef address) {
  if (!value_object_type(address)) return NULL;
  uint64_t *number = table_at(&search->numbers, ir_key(address));
  if (!*number) {
    *number = NOT_AN_OBJECT;
    LLVMValueRef content =
        object_is_test_data(search->unit, address) ? LLVMGetInitializer(address) : NULL;
    if (content && !LLVMIsAConstantInt(content) && !LLVMIsAConstantFP(content) &&
        (!LLVMIsNull(content) || object_is_string(address))) {
      VEC_PUSH(&search->objects, (struct test_object){.address = address, .initializer = content});
      *number = search->objects.count;
    }
  }
  return *number == NOT_AN_OBJECT ? NULL : &search->objects.items[*number - 1];
}

static LLVMValueRef with_handles(struct search *search, LLVMValueRef value);

static LLVMValueRef expand(struct search *search, LLVMValueRef expression) {
  LLVMBuilderRef builder = search->unit->ir.builder;
  LLVMOpcode opcode = LLVMGetConstOpcode(expression);
  if (opcode != LLVMGetElementPtr && opcode != LLVMPtrToInt && opcode != LLVMAdd &&
      opcode != LLVMSub)
    return expression;
  values_t parts = {0};
  bool changed = false;
  for (int i = 0; i < LLVMGetNumOperands(expression); i++) {
    VEC_PUSH(&parts, with_handles(search, LLVMGetOperand(expression, i)));
    changed |= parts.items[i] != LLVMGetOperand(expression, i);
  }
  if (changed && opcode == LLVMGetElementPtr)
    expression = LLVMBuildGEP2(builder, LLVMGetGEPSourceElementType(expression), parts.items[0],
                               parts.items + 1, parts.count - 1, "");
  else if (changed && opcode == LLVMPtrToInt)
    expression = LLVMBuildPtrToInt(builder, parts.items[0], LLVMTypeOf(expression), "");
  else if (changed)
    expression = LLVMBuildBinOp(builder, opcode, parts.items[0], parts.items[1], "");
  VEC_FREE(&parts);
  return expression;
}

/* The same value, computed at the builder's position from new handles. */
static LLVMValueRef with_handles(struct search *search, LLVMValueRef value) {
  if (LLVMIsAConstantExpr(value)) return expand(search, value);
  struct test_object *object = object_at(search, value);
  if (!object) return value;
  VEC_PUSH(&object->handles, LLVMBuildFreeze(search->unit->ir.builder, value, ""));
  return object->handles.items[object->handles.count - 1];
}

static bool needs_constant_operands(LLVMValueRef instruction) {
  if (LLVMIsAIntrinsicInst(instruction)) return !LLVMIsAMemIntrinsic(instruction);
  return LLVMIsALandingPadInst(instruction) ||
         (LLVMIsATerminatorInst(instruction) && !LLVMIsAInvokeInst(instruction) &&
          !LLVMIsAReturnInst(instruction)) ||
         (value_is_call(instruction) && LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)));
}

static void add_handles(struct search *search, LLVMValueRef user) {
  if (table_get(&search->fills, ir_key(user)) || needs_constant_operands(user)) return;
  for (int i = 0; i < LLVMGetNumOperands(user); i++) {
    LLVMValueRef operand = LLVMGetOperand(user, i), before = user;
    if (LLVMIsAPHINode(user)) {
      before = LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(user, i));
      if (LLVMIsASwitchInst(before)) continue; /* several of its edges must share one value */
    }
    LLVMPositionBuilderBefore(search->unit->ir.builder, before);
    LLVMValueRef handle = with_handles(search, operand);
    if (handle != operand) LLVMSetOperand(user, i, handle);
  }
}

objects_t handles_insert(struct unit *unit) {
  struct search search = {.unit = unit};
  VEC_EACH (function, &unit->tests) {
    values_t instructions = unit_instructions(unit, *function);
    size_t first = search.objects.count;
    locals_find(unit, &instructions, &search.objects, &search.fills);
    for (size_t i = first; i < search.objects.count; i++)
      *table_at(&search.numbers, ir_key(search.objects.items[i].address)) = i + 1;
    VEC_EACH (instruction, &instructions)
      add_handles(&search, *instruction);
    VEC_FREE(&instructions);
  }
  table_free(&search.numbers);
  table_free(&search.fills);
  return search.objects;
}

void handles_remove(objects_t *objects) {
  VEC_EACH (object, objects) {
    VEC_EACH (handle, &object->handles) {
      LLVMReplaceAllUsesWith(*handle, object->address);
      LLVMInstructionEraseFromParent(*handle);
    }
    VEC_FREE(&object->handles);
  }
  VEC_FREE(objects);
}
