#include "pass/properties/properties.h"

#include "pass/boundary/callees.h"
#include "pass/boundary/calls.h"
#include "pass/boundary/values.h"
#include "pass/properties/asserted.h"
#include "pass/properties/relations.h"
#include "support/hash.h"

#include <llvm-c/DebugInfo.h>

struct planned_comparison {
  struct found_comparison found;
  uint32_t id;
  bool has_fixed_size;
  LLVMValueRef relation; /* a global, or null */
};

/* A call of a helper or a framework, with the struct relation of each that it decides. */
struct planned_assertion {
  LLVMValueRef call;
  values_t relations;
};

struct property_plan {
  struct unit *unit;
  struct names names;
  VEC(struct planned_comparison) comparisons;
  VEC(struct planned_assertion) assertions;
  values_t mirrors;
  struct table planned; /* a comparison's instruction to its index plus 1 */
  struct table places;  /* counts the ids of each place, which a macro can put several at */
};

static uint32_t make_id(struct property_plan *plan, LLVMValueRef instruction, uint64_t seed) {
  struct source_place place = place_of_function(plan->unit->roles, value_function(instruction));
  uint64_t hash = hash_text(place.function, hash_text(place.file, seed));
  hash = hash_number(LLVMGetDebugLocLine(instruction),
                     hash_number(LLVMGetDebugLocColumn(instruction), hash));
  return (uint32_t)hash_number((*table_at(&plan->places, hash))++, hash) | UINT32_C(1) << 31;
}

static struct planned_comparison *plan_comparison(struct property_plan *plan,
                                                  const struct found_comparison *found) {
  uint64_t *number = table_at(&plan->planned, ir_key(found->instruction));
  if (!*number) {
    int size = found->sides[0].size;
    bool is_fixed =
        size != NO_OPERAND &&
        value_is_number(plan->unit, LLVMGetOperand(found->instruction, size), &(int64_t){0});
    VEC_PUSH(&plan->comparisons,
             (struct planned_comparison){*found, make_id(plan, found->instruction, 0),
                                         .has_fixed_size = is_fixed});
    *number = plan->comparisons.count;
  }
  return &plan->comparisons.items[*number - 1];
}

static LLVMValueRef describe_relation(struct property_plan *plan,
                                      const struct found_relation *relation, LLVMValueRef at,
                                      uint32_t comparison) {
  struct unit *unit = plan->unit;
  const struct ir *ir = &unit->ir;
  struct source_place place = place_of_instruction(unit->roles, at);
  return RECORD(unit, ir_i32(ir, make_id(plan, at, comparison)), ir_i32(ir, comparison),
                ir_i64(ir, callee_identity(unit, relation->calls[0])),
                ir_i64(ir, callee_identity(unit, relation->calls[1])), unit_text(unit, place.file),
                unit_text(unit, place.function), ir_i32(ir, place.line), ir_i32(ir, relation->room),
                unit_byte(unit, relation->kind), unit_byte(unit, relation->flags));
}

static void add_assertion(struct property_plan *plan, LLVMValueRef call, LLVMValueRef relation) {
  size_t count = plan->assertions.count;
  if (!count || plan->assertions.items[count - 1].call != call)
    VEC_PUSH(&plan->assertions, (struct planned_assertion){.call = call});
  VEC_PUSH(&plan->assertions.items[plan->assertions.count - 1].relations, relation);
}

/* Before optimisation only musttail marks a call, and no hook may follow that. */
static bool is_tail_call(LLVMValueRef instruction) {
  return LLVMIsACallInst(instruction) && LLVMIsTailCall(instruction);
}

static void consider(void *context, const struct traced_comparison *traced) {
  struct property_plan *plan = context;
  const struct found_comparison *found = &traced->found;
  struct found_relation relation;
  if (!relation_of(&plan->names, traced, &relation) ||
      !comparison_is_asserted(plan->unit, found, traced->callers))
    return;
  LLVMValueRef at = traced->callers->count ? traced->callers->items[0] : found->instruction;
  if (is_tail_call(at) || is_tail_call(found->instruction)) return;
  struct planned_comparison *planned =
      found->comparer == COMPARER_TEMPLATE ? NULL : plan_comparison(plan, found);
  LLVMValueRef described =
      describe_relation(plan, &relation, at, planned ? planned->id : COMPARISON_OF_FRAMEWORK);
  if (planned && at == found->instruction)
    planned->relation = ir_define(&plan->unit->ir, "__symsan_relation", described, true);
  else
    add_assertion(plan, at, described);
  for (int i = 0; relation.kind == RELATION_SYMMETRY && i < 2; i++)
    if (value_function(relation.calls[i]) == value_function(at) && value_bits(relation.calls[i]))
      VEC_PUSH(&plan->mirrors, relation.calls[i]);
}

/* In every unit, since the linker may keep any unit's copy of a template. */
static void plan_template(struct property_plan *plan, LLVMValueRef function) {
  values_t instructions = unit_instructions(plan->unit, function);
  VEC_EACH (instruction, &instructions) {
    struct found_comparison found;
    if (!comparison_at(plan->unit, &plan->names, *instruction, &found) ||
        found.comparer != COMPARER_RESULT)
      continue;
    plan_comparison(plan, &found)->id = COMPARISON_OF_FRAMEWORK;
    break;
  }
  VEC_FREE(&instructions);
}

struct property_plan *properties_plan(struct unit *unit) {
  struct property_plan *plan = xcalloc(1, sizeof *plan);
  plan->unit = unit;
  VEC_EACH (function, &unit->tests)
    provenance_trace(unit, &plan->names, *function, consider, plan);
  EACH_FUNCTION (function, unit->ir.module)
    if (unit->tests.count && unit_can_hook(function) && comparison_lies_in(function))
      plan_template(plan, function);
  return plan;
}

static LLVMValueRef widen(const struct ir *ir, LLVMValueRef value, bool is_signed) {
  if (value_is_pointer(value)) return LLVMBuildPtrToInt(ir->builder, value, ir->i64, "");
  return LLVMBuildIntCast2(ir->builder, value, ir->i64, is_signed && value_bits(value) > 1, "");
}

static LLVMValueRef size_of_side(const struct ir *ir, const struct found_comparison *found,
                                 int side) {
  LLVMValueRef instruction = found->instruction;
  int operand = found->sides[side].size;
  if (operand != NO_OPERAND) {
    LLVMValueRef size = widen(ir, LLVMGetOperand(instruction, operand), false);
    if (found->count == NO_OPERAND) return size;
    return LLVMBuildMul(ir->builder, size,
                        widen(ir, LLVMGetOperand(instruction, found->count), false), "");
  }
  if (found->sides[side].form != SIDE_OBJECT) return ir_i64(ir, UINT64_MAX);
  const char *name = "dereferenceable";
  LLVMAttributeRef size =
      LLVMGetCallSiteEnumAttribute(instruction, found->sides[side].value + 1,
                                   LLVMGetEnumAttributeKindForName(name, strlen(name)));
  return ir_i64(ir, size ? LLVMGetEnumAttributeValue(size) : 0);
}

static void hook_comparison(struct unit *unit, const struct planned_comparison *planned) {
  const struct ir *ir = &unit->ir;
  const struct found_comparison *found = &planned->found;
  LLVMValueRef instruction = found->instruction;
  bool is_by_value = comparison_is_by_value(found);
  if (!is_by_value) {
    if (!calls_position_after(unit, instruction)) return;
    CALL_HOOK(unit, "compared", ir->none, widen(ir, instruction, false));
  }
  LLVMValueRef described =
      RECORD(unit, planned->relation ? planned->relation : LLVMConstNull(ir->pointer),
             ir_i32(ir, planned->id), unit_byte(unit, found->sides[0].form),
             unit_byte(unit, found->sides[1].form),
             unit_byte(unit, is_by_value ? EQUAL_BY_VALUE : found->result),
             unit_byte(unit, planned->has_fixed_size));
  LLVMValueRef arguments[5] = {ir_define(ir, "__symsan_comparison", described, true)};
  LLVMPositionBuilderBefore(ir->builder, instruction);
  for (int i = 0; i < 2; i++) {
    arguments[1 + 2 * i] = widen(ir, LLVMGetOperand(instruction, found->sides[i].value), true);
    arguments[2 + 2 * i] = size_of_side(ir, found, i);
  }
  unit_call_hook(unit, "__symsan_compare", ir->none, arguments, COUNT_OF(arguments));
}

static void hook_assertion(struct unit *unit, struct planned_assertion *planned) {
  const struct ir *ir = &unit->ir;
  LLVMTypeRef type = LLVMTypeOf(planned->relations.items[0]);
  if (!calls_position_after(unit, planned->call)) return;
  CALL_HOOK(unit, "assert", ir->none, LLVMConstNull(ir->pointer));
  VEC_PUSH(&planned->relations, LLVMConstNull(type));
  LLVMValueRef list = LLVMConstArray(type, planned->relations.items, planned->relations.count);
  LLVMPositionBuilderBefore(ir->builder, planned->call);
  CALL_HOOK(unit, "assert", ir->none, ir_define(ir, "__symsan_relations", list, true));
}

void properties_hook(struct unit *unit, struct property_plan *plan) {
  VEC_EACH (planned, &plan->comparisons)
    hook_comparison(unit, planned);
  VEC_EACH (planned, &plan->assertions) {
    hook_assertion(unit, planned);
    VEC_FREE(&planned->relations);
  }
  VEC_EACH (call, &plan->mirrors) {
    LLVMPositionBuilderBefore(unit->ir.builder, *call);
    unit_call_hook(unit, "__symsan_mirror", unit->ir.none, NULL, 0);
  }
  VEC_FREE(&plan->comparisons);
  VEC_FREE(&plan->assertions);
  VEC_FREE(&plan->mirrors);
  table_free(&plan->planned);
  table_free(&plan->places);
  names_free(&plan->names);
  free(plan);
}
