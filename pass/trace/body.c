/* Blocks are only ever appended to, so none has to be split. */
#include "pass/trace/body.h"

#include "support/hash.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { MAX_HOOK_ARGUMENTS = 8 };

void body_destroy(struct body *body) {
  VEC_EACH (segment, &body->segments)
    if (!segment->join) LLVMDeleteBasicBlock(segment->hooks);
  table_free(&body->copies);
  table_free(&body->label_slots);
  table_free(&body->label_index);
  table_free(&body->guarded);
  table_free(&body->loaded);
  VEC_FREE(&body->labels);
  VEC_FREE(&body->segments);
}

LLVMValueRef copy_of(const struct body *body, LLVMValueRef value) {
  LLVMValueRef copy = (LLVMValueRef)table_get(&body->copies, ir_key(value));
  return copy ? copy : value;
}

LLVMBasicBlockRef copy_of_block(const struct body *body, LLVMBasicBlockRef block) {
  return LLVMValueAsBasicBlock(copy_of(body, LLVMBasicBlockAsValue(block)));
}

/* A traced body in a function of its own has no debug information, which makes it much cheaper to
 * compile. Faults are reported from the sanitizer variant, so nothing needs it. */
LLVMValueRef copy_instruction(struct body *body) {
  static const char *const debug_metadata[] = {"llvm.loop", "DIAssignID", "heapallocsite"};
  LLVMValueRef copy = LLVMInstructionClone(body->instruction);
  for (int i = 0; i < LLVMGetNumOperands(copy); i++)
    LLVMSetOperand(copy, i, copy_of(body, LLVMGetOperand(copy, i)));
  LLVMInsertIntoBuilder(among_copies(body), copy);
  if (body->target != body->source) LLVMInstructionSetDebugLoc(copy, NULL);
  for (size_t i = 0; i < COUNT_OF(debug_metadata) && LLVMHasMetadata(copy); i++) {
    const char *name = debug_metadata[i];
    LLVMSetMetadata(copy, LLVMGetMDKindIDInContext(body->ir->context, name, strlen(name)), NULL);
  }
  *table_at(&body->copies, ir_key(body->instruction)) = ir_key(copy);
  return copy;
}

static LLVMBuilderRef at_end(const struct body *body, LLVMBasicBlockRef block) {
  LLVMPositionBuilderAtEnd(body->ir->builder, block);
  return body->ir->builder;
}

static LLVMBuilderRef at_start(const struct body *body, LLVMBasicBlockRef block) {
  ir_position_at_start(body->ir, block);
  return body->ir->builder;
}

static LLVMBasicBlockRef add_last_block(const struct body *body) {
  return LLVMAppendBasicBlockInContext(body->ir->context, body->target, "");
}

LLVMBuilderRef among_copies(struct body *body) { return at_end(body, body->block); }

LLVMBuilderRef among_hooks(struct body *body) {
  if (!body->in_segment) {
    VEC_PUSH(&body->segments, (struct segment){body->block, add_last_block(body), NULL});
    body->in_segment = true;
  }
  return at_end(body, body->segments.items[body->segments.count - 1].hooks);
}

static void call_hooks_always(struct body *body, const struct segment *segment) {
  LLVMBuilderRef builder = among_copies(body);
  for (LLVMValueRef hook; (hook = LLVMGetFirstInstruction(segment->hooks));) {
    LLVMInstructionRemoveFromParent(hook);
    LLVMInsertIntoBuilder(builder, hook);
  }
}

static void call_hooks_on_guard(struct body *body, struct segment *segment) {
  /* A clone's blocks stay in this order, so code without labels takes no jump past the hooks. */
  segment->join = add_last_block(body);
  LLVMMoveBasicBlockAfter(segment->join, segment->test);
  LLVMBuildBr(among_hooks(body), segment->join);
  LLVMBuilderRef builder = among_copies(body);
  LLVMValueRef guard = body->guards[0] ? body->guards[0] : ir_i32(body->ir, 0);
  if (body->guards[1])
    guard =
        LLVMBuildOr(builder, body->guards[1], LLVMBuildZExt(builder, guard, body->ir->i64, ""), "");
  LLVMBuildCondBr(builder, LLVMBuildIsNotNull(builder, guard, ""), segment->hooks, segment->join);
  body->block = segment->join;
}

void end_segment(struct body *body) {
  if (!body->in_segment) return;
  struct segment *segment = &body->segments.items[body->segments.count - 1];
  if (body->is_unguarded)
    call_hooks_always(body, segment);
  else
    call_hooks_on_guard(body, segment);
  body->in_segment = false;
  body->guards[0] = body->guards[1] = NULL;
  body->hook_count = body->stored_site = 0;
}

static struct label *find_label(const struct body *body, LLVMValueRef value) {
  uint64_t index = table_get(&body->label_index, ir_key(value));
  return index ? &body->labels.items[index - 1] : NULL;
}

bool needs_label(LLVMValueRef value) {
  EACH_USE (use, value) {
    LLVMValueRef user = LLVMGetUser(use);
    if (LLVMIsACastInst(user)
            ? needs_label(user)
            : !LLVMIsACallInst(user) || !ir_name_starts(LLVMGetCalledValue(user), "__symsan_"))
      return true;
  }
  return false;
}

bool has_label(const struct body *body, LLVMValueRef value) {
  return find_label(body, value) != NULL;
}

/* The phi after a segment is made only when something needs it. */
LLVMValueRef settled_label(struct body *body, LLVMValueRef value) {
  struct label *label = find_label(body, value);
  if (!label) return ir_i32(body->ir, 0);
  if (label->segment && body->segments.items[label->segment - 1].join) {
    const struct segment *segment = &body->segments.items[label->segment - 1];
    LLVMValueRef phi = LLVMBuildPhi(at_start(body, segment->join), body->ir->i32, "");
    LLVMAddIncoming(phi, (LLVMValueRef[]){ir_i32(body->ir, 0), label->value},
                    (LLVMBasicBlockRef[]){segment->test, segment->hooks}, 2);
    *label = (struct label){phi, 0};
  }
  return label->value;
}

LLVMValueRef label_of(struct body *body, LLVMValueRef value) {
  among_hooks(body);
  struct label *label = find_label(body, value);
  if (!label) return ir_i32(body->ir, 0);
  if (label->segment != body->segments.count) guard_on(body, settled_label(body, value));
  return label->value;
}

static void add_label(struct body *body, LLVMValueRef value, struct label label) {
  VEC_PUSH(&body->labels, label);
  *table_at(&body->label_index, ir_key(value)) = body->labels.count;
}

void set_label(struct body *body, LLVMValueRef value, LLVMValueRef label) {
  add_label(body, value, (struct label){label, body->segments.count});
}

void set_settled_label(struct body *body, LLVMValueRef value, LLVMValueRef label) {
  add_label(body, value, (struct label){label, 0});
}

void share_label(struct body *body, LLVMValueRef value, LLVMValueRef with) {
  uint64_t index = table_get(&body->label_index, ir_key(with));
  if (index) *table_at(&body->label_index, ir_key(value)) = index;
}

static bool is_newly_guarded(struct body *body, uint64_t key) {
  among_hooks(body);
  if (body->is_unguarded) return false;
  uint64_t *segment = table_at(&body->guarded, key);
  bool is_new = *segment != body->segments.count;
  *segment = body->segments.count;
  return is_new;
}

void guard_on(struct body *body, LLVMValueRef number) {
  if (!is_newly_guarded(body, ir_key(number))) return;
  LLVMBuilderRef builder = among_copies(body);
  bool is_wide = LLVMTypeOf(number) == body->ir->i64;
  LLVMValueRef *guard = &body->guards[is_wide];
  if (!is_wide) number = LLVMBuildZExt(builder, number, body->ir->i32, "");
  *guard = *guard ? LLVMBuildOr(builder, *guard, number, "") : number;
  among_hooks(body);
}

void guard_on_slot(struct body *body, LLVMValueRef slot) {
  if (!is_newly_guarded(body, ir_key(slot))) return;
  among_copies(body);
  guard_on(body, ir_load(body->ir, body->ir->i32, slot));
}

LLVMValueRef load_once(struct body *body, LLVMTypeRef type, LLVMValueRef address) {
  uint64_t block = ir_key(LLVMGetInsertBlock(body->ir->builder));
  uint64_t *value = table_at(&body->loaded, hash_number(ir_key(address), block));
  if (!*value) *value = ir_key(ir_load(body->ir, type, address));
  return (LLVMValueRef)*value;
}

void guard_on_memory(struct body *body, LLVMValueRef address, uint64_t size) {
  const struct ir *ir = body->ir;
  if (!is_newly_guarded(body, ir_key(address) | size << 48)) return;
  LLVMBuilderRef builder = among_copies(body);
  LLVMValueRef number = LLVMBuildPtrToInt(builder, copy_of(body, address), ir->i64, "");
  LLVMValueRef index =
      LLVMBuildAnd(builder, load_once(body, ir->i64, body->shadow_mask), number, "");
  LLVMValueRef flags = LLVMBuildGEP2(
      builder, ir->i8, load_once(body, ir->pointer, body->shadow_flags), &index, 1, "");
  LLVMTypeRef word =
      size >= 8 ? ir->i64 : LLVMIntTypeInContext(ir->context, 8 * lane_bytes(8 * size));
  for (uint64_t at = 0; at < size; at += 8) {
    among_copies(body);
    guard_on(body, ir_load(ir, word, ir_offset(ir, flags, at)));
  }
}

LLVMValueRef bits_of(struct body *body, LLVMValueRef value) {
  const struct ir *ir = body->ir;
  LLVMBuilderRef builder = among_hooks(body);
  LLVMValueRef copy = copy_of(body, value);
  LLVMTypeRef type = LLVMTypeOf(copy);
  if (type == ir->pointer) return LLVMBuildPtrToInt(builder, copy, ir->i64, "");
  copy = LLVMBuildBitCast(builder, copy, LLVMIntTypeInContext(ir->context, scalar_width(type)), "");
  return LLVMBuildZExt(builder, copy, ir->i64, "");
}

LLVMValueRef add_local(struct body *body, LLVMTypeRef type) {
  return LLVMBuildAlloca(at_start(body, LLVMGetEntryBasicBlock(body->target)), type, "");
}

LLVMValueRef spill(struct body *body, LLVMValueRef value, unsigned position) {
  const struct ir *ir = body->ir;
  if (!body->scratch) body->scratch = add_local(body, LLVMArrayType(ir->i8, 3 * WIDE_MAX_BYTES));
  LLVMBuilderRef builder = among_hooks(body);
  LLVMValueRef copy = copy_of(body, value);
  struct lane_shape shape = shape_of(LLVMTypeOf(value));
  unsigned stored_width = 8 * lane_bytes(shape.width);
  if (scalar_width(LLVMTypeOf(value))) {
    copy = bits_of(body, value);
  } else if (shape.width && shape.width != stored_width) {
    LLVMTypeRef lane = LLVMIntTypeInContext(ir->context, stored_width);
    if (!shape.lanes) /* it may be a long double */
      copy = LLVMBuildBitCast(builder, copy, LLVMIntTypeInContext(ir->context, shape.width), "");
    copy = LLVMBuildZExt(builder, copy, shape.lanes ? LLVMVectorType(lane, shape.lanes) : lane, "");
  }
  ir_store(ir, copy, ir_offset(ir, body->scratch, position * WIDE_MAX_BYTES));
  return body->scratch;
}

LLVMValueRef site_number(struct body *body, uint32_t site) {
  const struct ir *ir = body->ir;
  LLVMValueRef first = ir_offset(ir, body->sites->module, offsetof(struct module, first_site));
  return LLVMBuildAdd(ir->builder, load_once(body, ir->i32, first), ir_i32(ir, site), "");
}

static LLVMValueRef call_runtime(const struct ir *ir, LLVMTypeRef result, const char *name,
                                 LLVMValueRef *arguments, size_t count) {
  LLVMTypeRef types[MAX_HOOK_ARGUMENTS];
  for (size_t i = 0; i < count; i++)
    types[i] = LLVMTypeOf(arguments[i]);
  LLVMTypeRef type = LLVMFunctionType(result, types, count, false);
  LLVMValueRef hook = ir_declare(ir, name, type);
  if (!LLVMGetFirstUse(hook)) ir_add_attribute(ir, hook, "nounwind");
  return LLVMBuildCall2(ir->builder, type, hook, arguments, count, "");
}

LLVMValueRef call_hook(struct body *body, LLVMTypeRef result, const char *name,
                       LLVMValueRef *arguments, size_t count) {
  among_hooks(body);
  uint32_t site = body->instruction ? sites_other(body->sites, body->instruction) + 1 : 0;
  if (site && site != body->stored_site) {
    ir_store(body->ir, site_number(body, site - 1), THREAD_MEMBER(body, site));
    body->stored_site = site;
  }
  body->hook_count++;
  return call_runtime(body->ir, result, name, arguments, count);
}

void call_passing(struct body *body, const char *name, LLVMValueRef *arguments, size_t count) {
  among_hooks(body);
  body->hook_count++;
  call_runtime(body->ir, body->ir->none, name, arguments, count);
}

void call_always(struct body *body, const char *name, LLVMValueRef *arguments, size_t count) {
  among_copies(body);
  call_runtime(body->ir, body->ir->none, name, arguments, count);
}

void lose_operands(struct body *body, uint32_t cause) {
  LLVMValueRef any = NULL;
  for (int i = 0; i < LLVMGetNumOperands(body->instruction); i++) {
    LLVMValueRef operand = LLVMGetOperand(body->instruction, i);
    if (!has_label(body, operand)) continue;
    LLVMValueRef label = label_of(body, operand);
    any = any ? LLVMBuildOr(among_hooks(body), any, label, "") : label;
  }
  if (any) HOOK(body, lose, any, ir_i32(body->ir, cause));
}

void pin(struct body *body, LLVMValueRef value) {
  if (has_label(body, value) && scalar_width(LLVMTypeOf(value)))
    HOOK(body, pin, label_of(body, value));
}
