/* Blocks are translated in reverse post-order, so every operand has its copy and its label by the
 * time it is used. Only phis have to wait until the end. */
#include "pass/trace/translate.h"

#include "pass/cold_units.h"
#include "pass/ir/cfg.h"
#include "pass/trace/calls.h"
#include "pass/trace/control.h"
#include "pass/trace/intrinsics.h"
#include "pass/trace/memory.h"
#include "pass/trace/values.h"
#include "support/tuning.h"

struct translation {
  struct body body;
  struct cfg cfg;
  struct table may_have_label;
  /* Source block -> the traced block that its edges leave from. An invoke has two. */
  struct table exits, unwind_exits;
};

LLVMValueRef shadow_map_global(const struct ir *ir) {
  return ir_runtime_variable(ir, "__symsan_shadow", sizeof(struct shadow_map));
}

static bool brings_label(LLVMValueRef instruction) {
  return LLVMIsALoadInst(instruction) || LLVMIsACallInst(instruction) ||
         LLVMIsAInvokeInst(instruction) || LLVMIsAAtomicRMWInst(instruction) ||
         LLVMIsAAtomicCmpXchgInst(instruction);
}

/* Finds the values that may depend on a parameter, a load or a call. Others, such as plain loop
 * counters, never have a label and need no hooks. */
static void find_possible_labels(struct translation *translation) {
  VEC(LLVMValueRef) pending = {0};
  LLVMValueRef source = translation->body.source;
  for (unsigned i = 0; i < LLVMCountParams(source); i++)
    VEC_PUSH(&pending, LLVMGetParam(source, i));
  VEC_EACH (block, &translation->cfg.blocks) {
    EACH_INSTRUCTION (instruction, *block) {
      if (brings_label(instruction)) VEC_PUSH(&pending, instruction);
    }
  }
  while (pending.count) {
    LLVMValueRef value = pending.items[--pending.count];
    if (table_add(&translation->may_have_label, ir_key(value)))
      EACH_USE (use, value)
        VEC_PUSH(&pending, LLVMGetUser(use));
  }
  VEC_FREE(&pending);
}

static void read_runtime_state(struct body *body) {
  const struct ir *ir = body->ir;
  LLVMValueRef shadow = shadow_map_global(ir);
  LLVMValueRef thread = ir_runtime_variable(ir, "__symsan_thread", sizeof(struct thread_state));
  LLVMSetThreadLocalMode(thread, LLVMInitialExecTLSModel);
  body->thread = add_local(body, ir->pointer);
  body->shadow_flags = add_local(body, ir->pointer);
  body->shadow_mask = add_local(body, ir->i64);
  among_copies(body);
  LLVMValueRef mask = ir_offset(ir, shadow, offsetof(struct shadow_map, mask));
  ir_store(ir, ir_call_intrinsic(ir, "llvm.threadlocal.address", thread), body->thread);
  ir_store(ir, ir_load(ir, ir->pointer, shadow), body->shadow_flags);
  ir_store(ir, ir_load(ir, ir->i64, mask), body->shadow_mask);
}

static void write_prologue(struct body *body) {
  for (unsigned i = 0; i < LLVMCountParams(body->source); i++)
    *table_at(&body->copies, ir_key(LLVMGetParam(body->source, i))) =
        ir_key(LLVMGetParam(body->target, i));
  read_runtime_state(body);
  EACH_INSTRUCTION (instruction, LLVMGetEntryBasicBlock(body->source)) {
    if (!is_static_alloca(instruction)) continue;
    body->instruction = instruction;
    if (body->target != body->source) copy_instruction(body);
    begin_local(body, instruction);
  }
  body->instruction = NULL;
  receive_arguments(body);
}

static void begin_phi(struct translation *translation, LLVMValueRef phi) {
  struct body *body = &translation->body;
  LLVMBuilderRef builder = among_copies(body);
  *table_at(&body->copies, ir_key(phi)) = ir_key(LLVMBuildPhi(builder, LLVMTypeOf(phi), ""));
  if (table_get(&translation->may_have_label, ir_key(phi)) &&
      traced_size(body->ir, LLVMTypeOf(phi)))
    set_settled_label(body, phi, LLVMBuildPhi(builder, body->ir->i32, ""));
}

static void finish_phi(struct translation *translation, LLVMValueRef phi) {
  struct body *body = &translation->body;
  bool unwinds = LLVMIsALandingPadInst(ir_first_after_phis(LLVMGetInstructionParent(phi)));
  const struct table *exits = unwinds ? &translation->unwind_exits : &translation->exits;
  for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
    LLVMBasicBlockRef from =
        (LLVMBasicBlockRef)table_get(exits, ir_key(LLVMGetIncomingBlock(phi, i)));
    if (!from) continue; /* it cannot be reached */
    LLVMValueRef incoming = LLVMGetIncomingValue(phi, i), copy = copy_of(body, incoming);
    LLVMAddIncoming(copy_of(body, phi), &copy, &from, 1);
    if (!has_label(body, phi)) continue;
    LLVMValueRef label = settled_label(body, incoming);
    LLVMAddIncoming(settled_label(body, phi), &label, &from, 1);
  }
}

static void trace_alloca(struct body *body) {
  if (is_static_alloca(body->instruction)) return;
  end_segment(body);
  copy_instruction(body);
  begin_local(body, body->instruction);
}

static void trace_instruction(struct translation *translation) {
  struct body *body = &translation->body;
  note_escaping_globals(body);
  // clang-format off
  switch (LLVMGetInstructionOpcode(body->instruction)) {
  case LLVMPHI: begin_phi(translation, body->instruction); break;
  case LLVMAlloca: trace_alloca(body); break;
  case LLVMGetElementPtr: trace_address(body); break;
  case LLVMLoad: trace_load(body); break;
  case LLVMStore: trace_store(body); break;
  case LLVMAtomicRMW: case LLVMAtomicCmpXchg: case LLVMFence: trace_atomic(body); break;
  case LLVMCall: if (!trace_intrinsic(body)) trace_call(body); break;
  case LLVMInvoke: case LLVMCallBr: trace_call(body); break;
  case LLVMRet: trace_return(body); break;
  case LLVMLandingPad: copy_instruction(body); forget_passed_labels(body); break;
  case LLVMBr: case LLVMSwitch: case LLVMIndirectBr: case LLVMResume: case LLVMUnreachable:
    trace_jump(body); break;
  default: trace_computation(body);
  }
  // clang-format on
}

static void translate_block(struct translation *translation, LLVMBasicBlockRef block) {
  struct body *body = &translation->body;
  EACH_INSTRUCTION (instruction, block) {
    if (body->hook_count >= PASS_HOOKS_PER_SEGMENT) end_segment(body);
    body->instruction = instruction;
    trace_instruction(translation);
  }
  LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
  if (LLVMIsAInvokeInst(terminator)) {
    end_segment(body);
    LLVMBuildBr(among_copies(body), copy_of_block(body, LLVMGetNormalDest(terminator)));
    *table_at(&translation->unwind_exits, ir_key(block)) =
        ir_key(LLVMGetInstructionParent(copy_of(body, terminator)));
  }
  *table_at(&translation->exits, ir_key(block)) = ir_key(body->block);
}

LLVMBasicBlockRef translate_function(struct sites *sites, const struct table *clones,
                                     LLVMValueRef source, LLVMValueRef target) {
  struct translation translation = {.body = {.ir = sites->ir,
                                             .sites = sites,
                                             .clones = clones,
                                             .source = source,
                                             .target = target},
                                    .cfg = cfg_create(source)};
  struct body *body = &translation.body;
  find_possible_labels(&translation);
  LLVMSetCurrentDebugLocation2(body->ir->builder, NULL);
  VEC_EACH (block, &translation.cfg.blocks) {
    LLVMBasicBlockRef copy = LLVMAppendBasicBlockInContext(body->ir->context, target, "");
    *table_at(&body->copies, ir_key(LLVMBasicBlockAsValue(*block))) =
        ir_key(LLVMBasicBlockAsValue(copy));
  }
  bool is_cold = cold_units_is_marked(body->ir->module) &&
                 place_of_function(sites->roles, source).role == ROLE_TEST;
  struct table looped = is_cold ? cfg_looped_blocks(&translation.cfg) : (struct table){0};
  VEC_EACH (block, &translation.cfg.blocks) {
    body->block = copy_of_block(body, *block);
    body->is_unguarded = is_cold && !table_get(&looped, ir_key(*block));
    if (block == translation.cfg.blocks.items) write_prologue(body);
    translate_block(&translation, *block);
  }
  VEC_EACH (block, &translation.cfg.blocks) {
    for (LLVMValueRef phi = LLVMGetFirstInstruction(*block); LLVMIsAPHINode(phi);
         phi = LLVMGetNextInstruction(phi))
      finish_phi(&translation, phi);
  }
  LLVMBasicBlockRef first = copy_of_block(body, LLVMGetEntryBasicBlock(source));
  body_destroy(body);
  cfg_destroy(&translation.cfg);
  table_free(&looped);
  table_free(&translation.may_have_label);
  table_free(&translation.exits);
  table_free(&translation.unwind_exits);
  return first;
}
