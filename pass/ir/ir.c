/* Small conveniences over the LLVM-C API. */
#include "pass/ir/ir.h"

#include "support/alloc.h"

#include <llvm/Config/llvm-config.h>
#include <string.h>

struct ir ir_open(LLVMModuleRef module) {
  LLVMContextRef context = LLVMGetModuleContext(module);
  return (struct ir){
      .module = module,
      .context = context,
      .layout = LLVMGetModuleDataLayout(module),
      .builder = LLVMCreateBuilderInContext(context),
      .none = LLVMVoidTypeInContext(context),
      .i8 = LLVMInt8TypeInContext(context),
      .i16 = LLVMInt16TypeInContext(context),
      .i32 = LLVMInt32TypeInContext(context),
      .i64 = LLVMInt64TypeInContext(context),
      .pointer = LLVMPointerTypeInContext(context, 0),
      .own_mark = LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, NULL, 0)),
      .own_kind = LLVMGetMDKindIDInContext(context, "nosanitize", strlen("nosanitize"))};
}

void ir_close(struct ir *ir) { LLVMDisposeBuilder(ir->builder); }

bool ir_is_bare(LLVMValueRef function) {
  return ir_attribute(function, LLVMAttributeFunctionIndex, "naked") ||
         ir_attribute(function, LLVMAttributeFunctionIndex, "disable_sanitizer_instrumentation");
}

const char *ir_name(LLVMValueRef value) {
  size_t size;
  const char *name = LLVMGetValueName2(value, &size);
  return size ? name : "";
}

bool ir_name_starts(LLVMValueRef value, const char *prefix) {
  return strncmp(ir_name(value), prefix, strlen(prefix)) == 0;
}

static unsigned attribute_kind(const char *name) {
  return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

LLVMAttributeRef ir_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name) {
  return LLVMGetEnumAttributeAtIndex(function, index, attribute_kind(name));
}

void ir_add_attribute(const struct ir *ir, LLVMValueRef holder, const char *name) {
  LLVMAttributeRef attribute = LLVMCreateEnumAttribute(ir->context, attribute_kind(name), 0);
  if (LLVMIsAFunction(holder))
    LLVMAddAttributeAtIndex(holder, LLVMAttributeFunctionIndex, attribute);
  else
    LLVMAddCallSiteAttribute(holder, LLVMAttributeFunctionIndex, attribute);
}

void ir_remove_attribute(LLVMValueRef holder, const char *name) {
  unsigned kind = attribute_kind(name);
  if (!kind) return; /* this LLVM has no such attribute */
  if (LLVMIsAFunction(holder))
    LLVMRemoveEnumAttributeAtIndex(holder, LLVMAttributeFunctionIndex, kind);
  else
    LLVMRemoveCallSiteEnumAttribute(holder, LLVMAttributeFunctionIndex, kind);
}

void ir_forbid_optimising(const struct ir *ir, LLVMValueRef function) {
  static const char *const unwanted[] = {"alwaysinline", "optsize", "minsize", "optdebug"};
  for (size_t i = 0; i < COUNT_OF(unwanted); i++)
    ir_remove_attribute(function, unwanted[i]);
  ir_add_attribute(ir, function, "noinline");
  ir_add_attribute(ir, function, "optnone");
}

LLVMValueRef ir_declare(const struct ir *ir, const char *name, LLVMTypeRef type) {
  LLVMValueRef function = LLVMGetNamedFunction(ir->module, name);
  return function ? function : LLVMAddFunction(ir->module, name, type);
}

LLVMValueRef ir_define(const struct ir *ir, const char *name, LLVMValueRef content, bool constant) {
  LLVMValueRef global = LLVMAddGlobal(ir->module, LLVMTypeOf(content), name);
  LLVMSetInitializer(global, content);
  LLVMSetGlobalConstant(global, constant);
  LLVMSetLinkage(global, LLVMPrivateLinkage);
  return global;
}

void ir_add_constructor(const struct ir *ir, LLVMValueRef function, unsigned priority) {
  VEC(LLVMValueRef) entries = {0};
  LLVMValueRef list = LLVMGetNamedGlobal(ir->module, "llvm.global_ctors");
  if (list) {
    for (unsigned i = 0; i < LLVMGetArrayLength(LLVMGlobalGetValueType(list)); i++)
      VEC_PUSH(&entries, LLVMGetAggregateElement(LLVMGetInitializer(list), i));
    LLVMDeleteGlobal(list);
  }
  LLVMValueRef fields[] = {ir_i32(ir, priority), function, LLVMConstNull(ir->pointer)};
  LLVMValueRef entry = LLVMConstStructInContext(ir->context, fields, COUNT_OF(fields), false);
  VEC_PUSH(&entries, entry);
  LLVMValueRef content = LLVMConstArray(LLVMTypeOf(entry), entries.items, entries.count);
  LLVMSetLinkage(ir_define(ir, "llvm.global_ctors", content, false), LLVMAppendingLinkage);
  VEC_FREE(&entries);
}

LLVMValueRef ir_call_intrinsic(const struct ir *ir, const char *name, LLVMValueRef argument) {
  unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
  LLVMTypeRef overload = ir->pointer;
  LLVMValueRef callee =
      LLVMGetIntrinsicDeclaration(ir->module, id, &overload, LLVMIntrinsicIsOverloaded(id) ? 1 : 0);
  return LLVMBuildCall2(ir->builder, LLVMGlobalGetValueType(callee), callee, &argument, 1, "");
}

LLVMValueRef ir_runtime_variable(const struct ir *ir, const char *name, size_t size) {
  LLVMValueRef global = LLVMGetNamedGlobal(ir->module, name);
  return global ? global : LLVMAddGlobal(ir->module, LLVMArrayType(ir->i8, size), name);
}

LLVMValueRef ir_offset(const struct ir *ir, LLVMValueRef address, uint64_t bytes) {
  LLVMValueRef index = ir_i64(ir, bytes);
  return bytes ? LLVMBuildGEP2(ir->builder, ir->i8, address, &index, 1, "") : address;
}

static LLVMValueRef mark_as_own(const struct ir *ir, LLVMValueRef access) {
  LLVMSetAlignment(access, 1);
  if (ir->own_mark) LLVMSetMetadata(access, ir->own_kind, ir->own_mark);
  return access;
}

LLVMValueRef ir_load(const struct ir *ir, LLVMTypeRef type, LLVMValueRef address) {
  return mark_as_own(ir, LLVMBuildLoad2(ir->builder, type, address, ""));
}

void ir_store(const struct ir *ir, LLVMValueRef value, LLVMValueRef address) {
  mark_as_own(ir, LLVMBuildStore(ir->builder, value, address));
}

bool ir_is_own_access(const struct ir *ir, LLVMValueRef instruction) {
  return LLVMGetMetadata(instruction, ir->own_kind) != NULL;
}

LLVMValueRef ir_first_after_phis(LLVMBasicBlockRef block) {
  LLVMValueRef first = LLVMGetFirstInstruction(block);
  while (LLVMIsAPHINode(first))
    first = LLVMGetNextInstruction(first);
  return first;
}

void ir_position_at_start(const struct ir *ir, LLVMBasicBlockRef block) {
#if LLVM_VERSION_MAJOR >= 19
  LLVMPositionBuilderBeforeDbgRecords(ir->builder, block, LLVMGetFirstInstruction(block));
#else
  LLVMPositionBuilder(ir->builder, block, LLVMGetFirstInstruction(block));
#endif
  LLVMSetCurrentDebugLocation2(ir->builder, NULL);
}

void ir_position_at_head(const struct ir *ir, LLVMBasicBlockRef block) {
  LLVMValueRef first = ir_first_after_phis(block);
  while (LLVMIsALandingPadInst(first) || LLVMIsAAllocaInst(first))
    first = LLVMGetNextInstruction(first);
  LLVMPositionBuilderBefore(ir->builder, first);
}

void ir_weigh_branch(const struct ir *ir, LLVMValueRef branch, uint32_t if_true,
                     uint32_t if_false) {
  const char *kind = "branch_weights";
  LLVMMetadataRef fields[] = {LLVMMDStringInContext2(ir->context, kind, strlen(kind)),
                              LLVMValueAsMetadata(ir_i32(ir, if_true)),
                              LLVMValueAsMetadata(ir_i32(ir, if_false))};
  LLVMMetadataRef weights = LLVMMDNodeInContext2(ir->context, fields, COUNT_OF(fields));
  LLVMSetMetadata(branch, LLVMGetMDKindIDInContext(ir->context, "prof", strlen("prof")),
                  LLVMMetadataAsValue(ir->context, weights));
}
