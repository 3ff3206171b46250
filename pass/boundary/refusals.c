#include "pass/boundary/refusals.h"

#include "pass/boundary/callees.h"
#include "pass/boundary/inputs.h"
#include "pass/boundary/values.h"
#include "protocol/traits.h"
#include "roles/names.h"
#include "support/hash.h"

static struct source_input refused(struct source_place place, const char *reason) {
  return (struct source_input){.place = place,
                               .use_hash = hash_text(reason, 0),
                               .shape = {.kind = INPUT_LITERAL, .element_size = 1},
                               .callee = CALLEE_IS_OTHER,
                               .refusal = reason};
}

static LLVMValueRef define(struct unit *unit, struct source_input input) {
  input.original = unit_text(unit, "");
  return ir_define(&unit->ir, "__symsan_literal", input_describe(unit, &input), true);
}

/* Its struct literal, or null if it needs none. */
static LLVMValueRef describe_global(struct unit *unit, LLVMValueRef global, LLVMValueRef user) {
  struct source_place place = place_of_instruction(unit->roles, user);
  if (LLVMIsDeclaration(global)) {
    struct source_input input = refused(place, "it is defined in another source file");
    input.flags = LITERAL_FOR_CALLEE;
    input.callee = trait_key(hash_text(ir_name(global), 0), TRAIT_TEST_DATA);
    return define(unit, input);
  }
  if (object_is_test_data(unit, global) || !object_holds_data(unit, global)) return NULL;
  return define(unit,
                refused(place, LLVMIsThreadLocal(global) ? "it is thread-local"
                                                         : "it lies in a section of its own"));
}

/* C++'s own tables and streams, and libc's, are declared in nearly every unit. */
static bool may_be_test_data(LLVMValueRef global) {
  return LLVMIsAGlobalVariable(global) &&
         !name_in(ir_name(global), "std[ioe]* __* _ZT* _ZS* _ZNS* _ZN7testing*");
}

planned_refusals_t refusals_plan_globals(struct unit *unit) {
  planned_refusals_t plan = {0};
  struct table literals = {0}; /* for a global, its struct literal plus 1 */
  VEC_EACH (function, &unit->tests) {
    values_t instructions = unit_instructions(unit, *function);
    VEC_EACH (user, &instructions) {
      if (LLVMIsAPHINode(*user) || LLVMIsALandingPadInst(*user)) continue;
      for (int i = 0; i < LLVMGetNumOperands(*user); i++) {
        LLVMValueRef global = value_base(unit, LLVMGetOperand(*user, i), &(int64_t){0});
        if (!may_be_test_data(global)) continue;
        uint64_t *literal = table_at(&literals, ir_key(global));
        if (!*literal) *literal = ir_key(describe_global(unit, global, *user)) + 1;
        if (*literal > 1)
          VEC_PUSH(&plan, (struct planned_refusal){*user, (LLVMValueRef)(*literal - 1)});
      }
    }
    VEC_FREE(&instructions);
  }
  table_free(&literals);
  return plan;
}

/* Why some of a table's text is not among its items, or null. */
static const char *hidden_in(struct unit *unit, LLVMValueRef constant) {
  LLVMTypeRef type = LLVMTypeOf(constant);
  if (LLVMIsNull(constant)) return NULL;
  if (type_element_size(type))
    return unit_size_of(unit, type) > INPUT_MAX_BYTES ? "larger than 4 MiB" : NULL;
  if (value_is_pointer(constant)) {
    LLVMValueRef base = value_base(unit, constant, &(int64_t){0});
    if (!object_holds_data(unit, base)) return NULL;
    if (!type_element_size(value_object_type(base)))
      return "it is in a table that another table points to";
    return base != constant ? "a table points into the middle of it"
                            : hidden_in(unit, LLVMGetInitializer(base));
  }
  const char *reason = NULL;
  for (int i = 0; !reason && i < LLVMGetNumOperands(constant); i++)
    reason = hidden_in(unit, LLVMGetOperand(constant, i));
  return reason;
}

/* A call of what may be the library, to which this address goes as it is; or null. */
static LLVMValueRef receiving_call(struct unit *unit, LLVMValueRef address) {
  EACH_USER (user, address) {
    if (unit_is_inert(unit, user)) continue;
    if (value_is_call(user) && callee_may_be_library(callee_kind(unit, user))) return user;
    LLVMValueRef call = LLVMIsAGetElementPtrInst(user) ? receiving_call(unit, user) : NULL;
    if (call) return call;
  }
  return NULL;
}

static void plan_numbers(struct unit *unit, const struct test_object *object,
                         planned_refusals_t *plan) {
  VEC_EACH (handle, &object->handles) {
    LLVMValueRef call = receiving_call(unit, *handle);
    if (!call || !*callee_name(call)) continue;
    const char *reason = "numbers in a struct or in an array of floats are not changed";
    struct source_input input = refused(object_place(unit, object, &object->handles), reason);
    input_dismiss(&input, reason);
    input.shape.kind = INPUT_CONSTANT;
    input.flags |= LITERAL_FOR_CALLEE;
    input.callee = callee_identity(unit, call);
    VEC_PUSH(plan, (struct planned_refusal){*handle, define(unit, input)});
    return;
  }
}

void refusals_plan_object(struct unit *unit, const struct test_object *object, bool is_table,
                          planned_refusals_t *plan) {
  const char *reason = hidden_in(unit, object->initializer);
  if (reason) {
    LLVMValueRef literal =
        define(unit, refused(object_place(unit, object, &object->handles), reason));
    VEC_EACH (handle, &object->handles)
      VEC_PUSH(plan, (struct planned_refusal){*handle, literal});
  } else if (!is_table && !type_element_size(value_object_type(object->address))) {
    plan_numbers(unit, object, plan);
  }
}

void refusals_hook(struct unit *unit, planned_refusals_t *plan) {
  VEC_EACH (planned, plan) {
    LLVMPositionBuilderBefore(unit->ir.builder, planned->before);
    CALL_HOOK(unit, "use", unit->ir.pointer, planned->literal, unit_text(unit, ""));
  }
  VEC_FREE(plan);
}
