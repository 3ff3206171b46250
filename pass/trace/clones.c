/* A function keeps its name, type and code, and gains one test:
 *
 *   define i32 @f(i32 %x) {             define i32 @f(i32 %x) {
 *     ...                         =>      br (__symsan_shadow.flags), %traced, %untraced
 *   }                                   traced:   ret tail call @f.traced(%x)
 *                                       untraced: ...
 *
 * The clone is compiled without optimisation. A function that cannot hand its call on, such as a
 * variadic one, holds its traced body itself. */
#include "pass/trace/clones.h"

#include "pass/trace/memory.h"
#include "pass/trace/translate.h"
#include "support/tuning.h"

#include <ctype.h>
#include <llvm-c/Comdat.h>
#include <string.h>

enum placement { IN_CLONE, IN_ORIGINAL, NOWHERE };

static bool is_symbol_character(char c) {
  return isalnum((unsigned char)c) || c == '_' || c == '.';
}

/* Whether the text has "name:", which could not be assembled twice. A numbered label, a segment
 * register and an operand's modifier are no such thing. */
static bool defines_symbol(LLVMValueRef assembly) {
  char *text = LLVMPrintValueToString(assembly);
  bool found = strstr(text, ".macro") != NULL;
  for (const char *colon = text; !found && (colon = strchr(colon + 1, ':'));) {
    const char *start = colon;
    while (start > text && is_symbol_character(start[-1]))
      start--;
    if (start > text && start[-1] == '\\') start += 2; /* a newline or tab, as LLVM prints it */
    found = start < colon && start > text && !isdigit((unsigned char)*start) && start[-1] != '%';
  }
  LLVMDisposeMessage(text);
  return found;
}

/* A test function's hooks only compare its frame with others, so the clone's own will do. */
static bool is_for_hooks(LLVMValueRef address) {
  EACH_USE (use, address) {
    LLVMValueRef user = LLVMGetUser(use);
    if (LLVMIsAGetElementPtrInst(user)
            ? !is_for_hooks(user)
            : !LLVMIsACallInst(user) || !ir_name_starts(LLVMGetCalledValue(user), "__symsan_"))
      return false;
  }
  return true;
}

static bool looks_at_frame(LLVMValueRef callee) {
  return ir_name_starts(callee, "llvm.returnaddress") ||
         ir_name_starts(callee, "llvm.frameaddress") ||
         ir_name_starts(callee, "llvm.addressofreturnaddress");
}

static enum placement placement_of(LLVMValueRef function) {
  bool in_original = LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function));
  for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
       block = LLVMGetNextBasicBlock(block))
    EACH_INSTRUCTION (instruction, block) {
      if (!LLVMIsACallInst(instruction) && !LLVMIsACallBrInst(instruction)) continue;
      LLVMValueRef callee = LLVMGetCalledValue(instruction);
      if (LLVMIsAInlineAsm(callee) && defines_symbol(callee)) return NOWHERE;
      in_original |= looks_at_frame(callee) && !is_for_hooks(instruction);
    }
  return in_original ? IN_ORIGINAL : IN_CLONE;
}

/* `to` is a function or a call. */
static void copy_attributes(LLVMValueRef function, LLVMAttributeIndex index, LLVMValueRef to) {
  unsigned count = LLVMGetAttributeCountAtIndex(function, index);
  LLVMAttributeRef *attributes = xcalloc(count + 1, sizeof *attributes);
  LLVMGetAttributesAtIndex(function, index, attributes);
  for (unsigned i = 0; i < count; i++)
    (LLVMIsAFunction(to) ? LLVMAddAttributeAtIndex : LLVMAddCallSiteAttribute)(to, index,
                                                                               attributes[i]);
  free(attributes);
}

static void copy_signature_attributes(LLVMValueRef function, LLVMValueRef to) {
  for (unsigned index = LLVMAttributeReturnIndex; index <= LLVMCountParams(function); index++)
    copy_attributes(function, index, to);
}

static LLVMValueRef declare_clone(const struct ir *ir, LLVMValueRef function) {
  char *name = xformat("%s.traced", ir_name(function));
  LLVMValueRef clone = LLVMAddFunction(ir->module, name, LLVMGlobalGetValueType(function));
  free(name);
  LLVMSetLinkage(clone, LLVMInternalLinkage);
  LLVMSetComdat(clone, LLVMGetComdat(function));
  LLVMSetFunctionCallConv(clone, LLVMGetFunctionCallConv(function));
  if (LLVMHasPersonalityFn(function)) LLVMSetPersonalityFn(clone, LLVMGetPersonalityFn(function));
  copy_signature_attributes(function, clone);
  copy_attributes(function, LLVMAttributeFunctionIndex, clone);
  ir_remove_attribute(clone, "sanitize_address");
  ir_forbid_optimising(ir, clone);
  return clone;
}

static LLVMBasicBlockRef add_forwarding_call(const struct ir *ir, LLVMValueRef function,
                                             LLVMValueRef clone) {
  LLVMBasicBlockRef block = LLVMAppendBasicBlockInContext(ir->context, function, "");
  LLVMPositionBuilderAtEnd(ir->builder, block);
  unsigned count = LLVMCountParams(function);
  LLVMValueRef *arguments = xcalloc(count + 1, sizeof *arguments);
  LLVMGetParams(function, arguments);
  LLVMValueRef call =
      LLVMBuildCall2(ir->builder, LLVMGlobalGetValueType(function), clone, arguments, count, "");
  free(arguments);
  LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(function));
  copy_signature_attributes(function, call);
  bool any_byval = false;
  for (unsigned i = 1; i <= count; i++)
    any_byval |= ir_attribute(function, i, "byval") != NULL;
  LLVMSetTailCall(call, !any_byval);
  if (LLVMTypeOf(call) == ir->none)
    LLVMBuildRetVoid(ir->builder);
  else
    LLVMBuildRet(ir->builder, call);
  return block;
}

/* Allocas are static only while they are in the entry block, so they move to the new one. */
static void add_choice(const struct ir *ir, LLVMValueRef function, LLVMBasicBlockRef traced) {
  LLVMBasicBlockRef untraced = LLVMGetEntryBasicBlock(function);
  VEC(LLVMValueRef) allocas = {0};
  EACH_INSTRUCTION (instruction, untraced) {
    if (is_static_alloca(instruction)) VEC_PUSH(&allocas, instruction);
  }
  LLVMPositionBuilderAtEnd(ir->builder, LLVMInsertBasicBlockInContext(ir->context, untraced, ""));
  VEC_EACH (alloca, &allocas) {
    LLVMInstructionRemoveFromParent(*alloca);
    LLVMInsertIntoBuilder(ir->builder, *alloca);
  }
  VEC_FREE(&allocas);
  LLVMValueRef is_traced =
      LLVMBuildIsNotNull(ir->builder, ir_load(ir, ir->pointer, shadow_map_global(ir)), "");
  ir_weigh_branch(ir, LLVMBuildCondBr(ir->builder, is_traced, traced, untraced), 1,
                  PASS_UNTRACED_WEIGHT);
}

void clones_add(struct sites *sites, const functions_t *functions) {
  const struct ir *ir = sites->ir;
  struct table clones = {0};
  VEC_EACH (function, functions) {
    enum placement placement = placement_of(*function);
    if (placement != NOWHERE)
      *table_at(&clones, ir_key(*function)) =
          ir_key(placement == IN_CLONE ? declare_clone(ir, *function) : *function);
  }
  VEC_EACH (function, functions) {
    LLVMValueRef clone = (LLVMValueRef)table_get(&clones, ir_key(*function));
    if (!clone) continue;
    LLVMBasicBlockRef traced = translate_function(sites, &clones, *function, clone);
    add_choice(ir, *function,
               clone == *function ? traced : add_forwarding_call(ir, *function, clone));
  }
  table_free(&clones);
}
