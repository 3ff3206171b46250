/* Plans every input while the code is still as clang made it, and only then adds the hooks. Strings
 * and arrays are dealt with here; tables.c and constants.c have the rest. */
#include "pass/boundary/literals.h"

#include "pass/boundary/constants.h"
#include "pass/boundary/dataflow.h"
#include "pass/boundary/handles.h"
#include "pass/boundary/inputs.h"
#include "pass/boundary/lengths.h"
#include "pass/boundary/refusals.h"
#include "pass/boundary/tables.h"
#include "pass/boundary/values.h"

#include <string.h>

enum { MALLOC_ALIGNMENT = 16 };

struct planned_literal {
  const struct test_object *object;
  LLVMValueRef literal;
  values_t handles;
  struct flow flow; /* for the lengths to change */
};
typedef VEC(struct planned_literal) planned_literals_t;

/* Whether anything but the handles sees the object, and would miss writes to a moved copy. */
static bool has_other_users(const struct unit *unit, LLVMValueRef address) {
  EACH_USER (user, address) {
    if (LLVMIsAConstantExpr(user) ? has_other_users(unit, user)
        : LLVMIsAConstant(user)   ? true
                                  : !LLVMIsAFreezeInst(user) && !unit_is_inert(unit, user))
      return true;
  }
  return false;
}

static bool must_keep_address(const struct unit *unit, const struct test_object *object,
                              const struct content *content) {
  return content_terminated_size(content) < content->bytes.size ||
         LLVMGetAlignment(object->address) > MALLOC_ALIGNMENT ||
         (!content->is_constant && !object->last_fill && has_other_users(unit, object->address));
}

/* Uses of a constant that cannot reach the library, such as an expected value, are not hooked. */
static values_t handles_to_hook(struct unit *unit, const struct content *content,
                                const values_t *handles) {
  values_t chosen = {0};
  VEC_EACH (handle, handles) {
    struct flow flow = dataflow_analyse(unit, content, &(values_t){handle, 1, 1}, NULL);
    if (!content->is_constant || flow.feeds || flow.addressed) VEC_PUSH(&chosen, *handle);
    flow_free(&flow);
  }
  return chosen;
}

/* Takes an array's last zero for data, and not for a terminator, if the array is no text and is
 * always passed with its whole size. */
static struct flow analyse(struct unit *unit, const struct test_object *object,
                           struct content *content, const values_t *handles) {
  if (content->terminated && !object_is_string(object->address) && !content_is_text(content)) {
    struct content binary = *content;
    content_unterminate(&binary);
    struct flow flow = dataflow_analyse(unit, &binary, handles, NULL);
    if (flow.measured && !flow.min_storage) {
      *content = binary;
      return flow;
    }
    flow_free(&flow);
  }
  return dataflow_analyse(unit, content, handles, NULL);
}

static bool is_own_file_name(const struct source_input *input) {
  const char *text = bytes_text(&input->content.bytes), *slash = strrchr(text, '/');
  const char *own = strrchr(input->place.file, '/');
  return own && strcmp(slash ? slash + 1 : text, own + 1) == 0;
}

static LLVMValueRef length_keys_of(const struct unit *unit, const struct flow *flow) {
  VEC(uint64_t) keys = {0};
  VEC_EACH (use, &flow->lengths)
    VEC_PUSH(&keys, use->key);
  LLVMValueRef global = input_length_keys(unit, keys.items, keys.count);
  VEC_FREE(&keys);
  return global;
}

static void plan_uses(struct unit *unit, const struct test_object *object, struct content content,
                      const values_t *handles, planned_literals_t *plan) {
  struct planned_literal planned = {object, .handles = handles_to_hook(unit, &content, handles)};
  planned.flow = analyse(unit, object, &content, &planned.handles);
  struct source_input input = {.content = content,
                               .original = content.is_constant ? object->address : NULL};
  if (planned.flow.feeds) input.place = object_place(unit, object, &planned.handles);
  if (!planned.flow.feeds) {
    flow_free(&planned.flow);
    VEC_FREE(&planned.handles);
    return;
  }
  if (must_keep_address(unit, object, &content)) input.flags |= LITERAL_KEEPS_ADDRESS;
  input_fit(&input, &planned.flow);
  if (is_own_file_name(&input)) {
    input_dismiss(&input, "the name of its own source file");
    if (input.callee > CALLEE_IS_OTHER) input.flags |= LITERAL_FOR_CALLEE;
  }
  if (!input_resizes(&input)) planned.flow.lengths.count = 0;
  input.length_keys = length_keys_of(unit, &planned.flow);
  if (input.flags & LITERAL_KEEPS_ADDRESS && content.is_constant) {
    LLVMSetGlobalConstant(object->address, false);
    input.original = NULL;
  }
  planned.literal = ir_define(&unit->ir, "__symsan_literal", input_describe(unit, &input), true);
  VEC_PUSH(plan, planned);
}

static bool is_address_compared(const values_t *handles) {
  VEC_EACH (handle, handles)
    EACH_USER (user, *handle)
      if (LLVMIsAICmpInst(user) || LLVMIsAPtrToIntInst(user) || LLVMIsAGetElementPtrInst(user))
        return true;
  return false;
}

/* A string is one input in each function, unless its address matters: then it may be a named
 * constant, which clang folds into every function that mentions it. */
static void plan_array(struct unit *unit, const struct test_object *object,
                       planned_literals_t *plan) {
  struct bytes bytes = {0};
  bool string = object_is_string(object->address);
  if (content_append(unit, object->initializer, &bytes) && bytes.size) {
    struct content content =
        content_of(bytes, type_element_size(value_object_type(object->address)));
    content.is_constant = !object->last_fill && LLVMIsGlobalConstant(object->address);
    if (!string && !content.is_constant) content_trim(&content);
    bool shared = !string || is_address_compared(&object->handles);
    for (size_t at = 0, count; at < object->handles.count; at += count) {
      LLVMValueRef *first = object->handles.items + at;
      for (count = 1; at + count < object->handles.count; count++)
        if (!shared && value_function(first[count]) != value_function(*first)) break;
      plan_uses(unit, object, content, &(values_t){first, count, count}, plan);
    }
  }
  bytes_free(&bytes);
}

static void hook_length(struct unit *unit, const struct planned_literal *planned,
                        struct length_use use, uint64_t size) {
  const struct ir *ir = &unit->ir;
  LLVMPositionBuilderBefore(ir->builder, use.instruction);
  LLVMValueRef old =
      use.operand < 0 ? use.instruction : LLVMGetOperand(use.instruction, use.operand);
  LLVMValueRef original = use.operand < 0 ? ir_i64(ir, size / use.formula.unit - 1)
                                          : LLVMBuildIntCast2(ir->builder, old, ir->i64, false, "");
  /* A struct's length may be stored before its pointer, so the input is announced here.
   */
  if (LLVMIsAStoreInst(use.instruction))
    CALL_HOOK(unit, "use", ir->pointer, planned->literal, planned->object->address);
  LLVMValueRef address =
      CALL_HOOK(unit, "length", ir->pointer, planned->literal, original,
                ir_i32(ir, use.formula.unit), ir_i32(ir, use.formula.extra), ir_i64(ir, use.key));
  LLVMValueRef length = LLVMBuildLoad2(ir->builder, LLVMTypeOf(old), address, "");
  if (use.operand >= 0) {
    LLVMSetOperand(use.instruction, use.operand, length);
  } else {
    LLVMReplaceAllUsesWith(old, length);
    LLVMInstructionEraseFromParent(old);
  }
}

static void hook_literal(struct unit *unit, const struct planned_literal *planned) {
  const struct ir *ir = &unit->ir;
  const struct test_object *object = planned->object;
  if (object->last_fill) {
    unit_position_after(unit, object->last_fill);
    CALL_HOOK(unit, "refill", ir->none, planned->literal, object->address);
  }
  VEC_EACH (handle, &planned->handles) {
    LLVMPositionBuilderBefore(ir->builder, *handle);
    LLVMReplaceAllUsesWith(*handle,
                           CALL_HOOK(unit, "use", ir->pointer, planned->literal, object->address));
  }
  VEC_EACH (use, &planned->flow.lengths)
    hook_length(unit, planned, *use, unit_size_of(unit, value_object_type(object->address)));
}

void literals_hook(struct unit *unit) {
  planned_literals_t literals = {0};
  planned_tables_t tables = {0};
  lengths_scan_unit(unit);
  planned_constants_t constants = constants_plan(unit);
  objects_t objects = handles_insert(unit);
  planned_refusals_t refusals = refusals_plan_globals(unit);
  VEC_EACH (object, &objects) {
    LLVMTypeRef type = value_object_type(object->address);
    if (!object->handles.count) continue;
    size_t table_count = tables.count;
    if (!type_element_size(type))
      tables_plan(unit, object, &tables);
    else if (unit_size_of(unit, type) <= INPUT_MAX_BYTES)
      plan_array(unit, object, &literals);
    refusals_plan_object(unit, object, tables.count > table_count, &refusals);
  }

  refusals_hook(unit, &refusals);
  VEC_EACH (planned, &literals) {
    hook_literal(unit, planned);
    flow_free(&planned->flow);
    VEC_FREE(&planned->handles);
  }
  VEC_FREE(&literals);
  tables_hook(unit, &tables);
  constants_hook(unit, &constants);
  handles_remove(&objects);
}
