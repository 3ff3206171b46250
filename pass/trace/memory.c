#include "pass/trace/memory.h"

#include "protocol/trace.h"
#include "support/tuning.h"

bool is_static_alloca(LLVMValueRef instruction) {
  if (!LLVMIsAAllocaInst(instruction)) return false;
  LLVMBasicBlockRef block = LLVMGetInstructionParent(instruction);
  return LLVMIsAConstantInt(LLVMGetOperand(instruction, 0)) &&
         block == LLVMGetEntryBasicBlock(LLVMGetBasicBlockParent(block));
}

/* The type that `user` loads from or stores at `address`; null if it does something else with it.
 */
static LLVMTypeRef accessed_type(LLVMValueRef user, LLVMValueRef address) {
  if (LLVMIsALoadInst(user)) return LLVMTypeOf(user);
  if (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != address)
    return LLVMTypeOf(LLVMGetOperand(user, 0));
  return NULL;
}

/* A scalar that is only loaded and stored, as most variables of unoptimised code are. Its label
 * can be kept in a second alloca, and not in shadow memory. */
static bool is_plain_variable(LLVMValueRef alloca) {
  LLVMTypeRef type = LLVMGetAllocatedType(alloca);
  if (!is_static_alloca(alloca) || !scalar_width(type)) return false;
  EACH_USE (use, alloca) {
    if (accessed_type(LLVMGetUser(use), alloca) != type) return false;
  }
  return true;
}

static bool may_hold_buffer(const struct ir *ir, LLVMTypeRef type) {
  LLVMTypeKind kind = LLVMGetTypeKind(type);
  return kind == LLVMArrayTypeKind ||
         (kind == LLVMStructTypeKind && LLVMTypeIsSized(type) &&
          LLVMABISizeOfType(ir->layout, type) >= PASS_MIN_BUFFER_STRUCT_BYTES);
}

void begin_local(struct body *body, LLVMValueRef alloca) {
  const struct ir *ir = body->ir;
  LLVMTypeRef type = LLVMGetAllocatedType(alloca);
  LLVMValueRef count = LLVMGetOperand(alloca, 0);
  if (is_plain_variable(alloca)) {
    LLVMValueRef slot = add_local(body, ir->i32);
    among_copies(body);
    ir_store(ir, ir_i32(ir, 0), slot);
    *table_at(&body->label_slots, ir_key(alloca)) = ir_key(slot);
  } else if (may_hold_buffer(ir, type) || !LLVMIsAConstantInt(count) ||
             LLVMConstIntGetZExtValue(count) > 1) {
    LLVMBuilderRef builder = among_copies(body);
    count = LLVMBuildIntCast2(builder, copy_of(body, count), ir->i64, false, "");
    LLVMValueRef size =
        LLVMBuildMul(builder, count, ir_i64(ir, LLVMABISizeOfType(ir->layout, type)), "");
    ALWAYS_HOOK(body, local, copy_of(body, alloca), size);
  }
}

static bool is_offset(LLVMValueRef value) {
  return LLVMIsAGetElementPtrInst(value) ||
         (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMGetElementPtr);
}

/* The global that the address lies in, if that can be seen. */
static LLVMValueRef global_under(LLVMValueRef address) {
  while (is_offset(address))
    address = LLVMGetOperand(address, 0);
  return LLVMIsAGlobalVariable(address);
}

/* Fills in the arguments of __symsan_global; false if the address is in no global buffer. */
static bool describe_global(const struct ir *ir, LLVMValueRef address, LLVMValueRef arguments[3]) {
  LLVMValueRef global = global_under(address);
  if (!global || LLVMIsThreadLocal(global) || LLVMTypeOf(global) != ir->pointer ||
      !may_hold_buffer(ir, LLVMGlobalGetValueType(global)) || ir_name_starts(global, "__symsan_"))
    return false;
  arguments[0] = global;
  arguments[1] = ir_i64(ir, LLVMABISizeOfType(ir->layout, LLVMGlobalGetValueType(global)));
  arguments[2] = ir_i32(ir, LLVMIsGlobalConstant(global));
  return true;
}

/* String literals in calls are left out: most are messages, and not worth a hook. */
void note_escaping_globals(struct body *body) {
  LLVMValueRef instruction = body->instruction, arguments[3];
  bool is_call = LLVMIsACallInst(instruction) || LLVMIsAInvokeInst(instruction);
  if (!is_call && !LLVMIsAStoreInst(instruction) && !LLVMIsASelectInst(instruction) &&
      !LLVMIsAReturnInst(instruction))
    return;
  int count = LLVMIsAStoreInst(instruction) ? 1 : LLVMGetNumOperands(instruction);
  for (int i = 0; i < count; i++)
    if (describe_global(body->ir, LLVMGetOperand(instruction, i), arguments) &&
        !(is_call && LLVMGetLinkage(arguments[0]) == LLVMPrivateLinkage))
      ALWAYS_HOOK(body, global, arguments[0], arguments[1], arguments[2]);
}

/* Whether the address is only accessed or offset. The hooks for those accept a label that differs
 * from the address by a constant, so the label of its base will do. */
static bool is_only_an_address(LLVMValueRef address) {
  EACH_USE (use, address) {
    LLVMValueRef user = LLVMGetUser(use);
    if (!accessed_type(user, address) && !LLVMIsAGetElementPtrInst(user)) return false;
  }
  return true;
}

/* Adds each index that has a label to the label of the base. Null if none has. */
static LLVMValueRef label_of_indices(struct body *body, LLVMValueRef gep) {
  const struct ir *ir = body->ir;
  LLVMValueRef label = NULL, base = LLVMGetOperand(gep, 0), global[3];
  LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
  bool in_struct = false;
  for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
    LLVMValueRef index = LLVMGetOperand(gep, i);
    uint64_t field_length = 0;
    if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
      type = LLVMStructGetTypeAtIndex(type, LLVMConstIntGetZExtValue(index));
      in_struct = true;
      continue;
    }
    if (i > 1) {
      if ((in_struct || is_offset(base)) && LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        field_length = LLVMGetArrayLength(type);
      type = LLVMGetElementType(type);
    }
    if (!has_label(body, index) || !scalar_width(LLVMTypeOf(index))) continue;
    if (!label && describe_global(ir, base, global))
      HOOK(body, global, global[0], global[1], global[2]);
    label = LABEL_HOOK(body, address, copy_of(body, gep), label ? label : label_of(body, base),
                       label_of(body, index), ir_i64(ir, LLVMABISizeOfType(ir->layout, type)),
                       ir_i64(ir, field_length));
  }
  return label;
}

void trace_address(struct body *body) {
  const struct ir *ir = body->ir;
  LLVMValueRef gep = body->instruction, base = LLVMGetOperand(gep, 0);
  LLVMValueRef copy = copy_instruction(body);
  if (LLVMTypeOf(gep) != ir->pointer) {
    lose_operands(body, LOSS_TYPE);
    return;
  }
  LLVMValueRef label = label_of_indices(body, gep);
  if (!label && has_label(body, base) && !is_only_an_address(gep))
    label = LABEL_HOOK(body, address, copy, label_of(body, base), ir_i32(ir, 0), ir_i64(ir, 0),
                       ir_i64(ir, 0));
  if (label)
    set_label(body, gep, label);
  else
    share_label(body, gep, base);
}

static bool is_traced_access(const struct body *body, LLVMValueRef address) {
  return LLVMTypeOf(address) == body->ir->pointer && !ir_is_own_access(body->ir, body->instruction);
}

/* The alloca for the label of a plain variable, now guarding the segment; null for any other
 * address.
 */
static LLVMValueRef label_slot(struct body *body, LLVMValueRef address) {
  LLVMValueRef slot = (LLVMValueRef)table_get(&body->label_slots, ir_key(address));
  if (slot) guard_on_slot(body, slot);
  return slot;
}

static bool can_load_label(const struct body *body, LLVMValueRef address) {
  LLVMValueRef global = global_under(address);
  return has_label(body, address) || !global || !LLVMIsGlobalConstant(global);
}

void trace_load(struct body *body) {
  const struct ir *ir = body->ir;
  LLVMValueRef load = body->instruction, address = LLVMGetOperand(load, 0);
  LLVMTypeRef type = LLVMTypeOf(load);
  copy_instruction(body);
  if (!is_traced_access(body, address) || !can_load_label(body, address)) return;
  LLVMValueRef slot = label_slot(body, address);
  if (slot) {
    set_label(body, load, ir_load(ir, ir->i32, slot));
  } else if (matches_memory(ir, type)) {
    unsigned size = traced_size(ir, type), width = scalar_width(type);
    guard_on_memory(body, address, size);
    LLVMValueRef copy = copy_of(body, address), at = label_of(body, address);
    set_label(body, load,
              width
                  ? LABEL_HOOK(body, load, copy, at, ir_i32(ir, width), bits_of(body, load))
                  : LABEL_HOOK(body, load_wide, copy, at, ir_i32(ir, size), spill(body, load, 0)));
  } else {
    lose_operands(body, LOSS_TYPE);
  }
}

static void store_label(struct body *body, LLVMValueRef value, LLVMValueRef address) {
  const struct ir *ir = body->ir;
  LLVMTypeRef type = LLVMTypeOf(value);
  LLVMValueRef slot = label_slot(body, address);
  if (slot) {
    ir_store(ir, label_of(body, value), slot);
  } else if (matches_memory(ir, type)) {
    unsigned size = traced_size(ir, type), width = scalar_width(type);
    guard_on_memory(body, address, size);
    LLVMValueRef copy = copy_of(body, address), at = label_of(body, address);
    LLVMValueRef label = label_of(body, value);
    if (width)
      HOOK(body, store, copy, at, ir_i32(ir, width), label, bits_of(body, value));
    else
      HOOK(body, store_wide, copy, at, ir_i32(ir, size), label,
           has_label(body, value) ? spill(body, value, 0) : LLVMConstNull(ir->pointer));
  } else {
    lose_operands(body, LOSS_TYPE);
  }
}

/* A store that another thread may wait for comes after its own hook and all earlier ones. */
void trace_store(struct body *body) {
  LLVMValueRef store = body->instruction, address = LLVMGetOperand(store, 1);
  if (is_traced_access(body, address)) store_label(body, LLVMGetOperand(store, 0), address);
  if (LLVMGetOrdering(store) != LLVMAtomicOrderingNotAtomic) end_segment(body);
  copy_instruction(body);
}

static LLVMValueRef update_label(struct body *body, LLVMValueRef address, unsigned width) {
  static const uint8_t codes[] = {
      [LLVMAtomicRMWBinOpXchg] = DO_EXCHANGE, [LLVMAtomicRMWBinOpAdd] = OP_ADD,
      [LLVMAtomicRMWBinOpSub] = OP_SUB,       [LLVMAtomicRMWBinOpAnd] = OP_AND,
      [LLVMAtomicRMWBinOpNand] = DO_NAND,     [LLVMAtomicRMWBinOpOr] = OP_OR,
      [LLVMAtomicRMWBinOpXor] = OP_XOR,       [LLVMAtomicRMWBinOpMax] = DO_SMAX,
      [LLVMAtomicRMWBinOpMin] = DO_SMIN,      [LLVMAtomicRMWBinOpUMax] = DO_UMAX,
      [LLVMAtomicRMWBinOpUMin] = DO_UMIN,     [LLVMAtomicRMWBinOpFAdd] = OP_FADD,
      [LLVMAtomicRMWBinOpFSub] = OP_FSUB,     [LLVMAtomicRMWBinOpFMax] = DO_MAXNUM,
      [LLVMAtomicRMWBinOpFMin] = DO_MINNUM};
  LLVMValueRef update = body->instruction, operand = LLVMGetOperand(update, 1);
  unsigned kind = LLVMGetAtomicRMWBinOp(update);
  unsigned code = kind < COUNT_OF(codes) ? codes[kind] : DO_EXCHANGE; /* C has no others */
  LLVMValueRef operation = operation_constant(body->ir, code, (struct lane_shape){width, 0}, width);
  return LABEL_HOOK(body, update, copy_of(body, address), operation, bits_of(body, update),
                    label_of(body, operand), bits_of(body, operand));
}

static LLVMValueRef exchange_label(struct body *body, LLVMValueRef address, unsigned width) {
  LLVMValueRef exchange = body->instruction;
  LLVMValueRef expected = LLVMGetOperand(exchange, 1), desired = LLVMGetOperand(exchange, 2);
  LLVMValueRef old = LLVMBuildExtractValue(among_hooks(body), copy_of(body, exchange), 0, "");
  return LABEL_HOOK(body, compare_exchange, copy_of(body, address), ir_i32(body->ir, width),
                    bits_of(body, old), label_of(body, expected), bits_of(body, expected),
                    label_of(body, desired), bits_of(body, desired));
}

void trace_atomic(struct body *body) {
  LLVMValueRef atomic = body->instruction;
  end_segment(body);
  copy_instruction(body);
  if (LLVMIsAFenceInst(atomic)) return;
  LLVMValueRef address = LLVMGetOperand(atomic, 0);
  unsigned width = scalar_width(LLVMTypeOf(LLVMGetOperand(atomic, 1)));
  if (!width || !is_traced_access(body, address)) {
    lose_operands(body, LOSS_TYPE);
    return;
  }
  pin(body, address);
  guard_on_memory(body, address, width / 8);
  set_label(body, atomic,
            (LLVMIsAAtomicRMWInst(atomic) ? update_label : exchange_label)(body, address, width));
  end_segment(body);
}
