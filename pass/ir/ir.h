/* Small conveniences over the LLVM-C API. */
#pragma once

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <stdbool.h>
#include <stdint.h>

#define EACH_FUNCTION(function, module)                                                            \
  for (LLVMValueRef(function) = LLVMGetFirstFunction(module); (function);                          \
       (function) = LLVMGetNextFunction(function))
#define EACH_INSTRUCTION(instruction, block)                                                       \
  for (LLVMValueRef(instruction) = LLVMGetFirstInstruction(block); (instruction);                  \
       (instruction) = LLVMGetNextInstruction(instruction))
#define EACH_USE(use, value)                                                                       \
  for (LLVMUseRef(use) = LLVMGetFirstUse(value); (use); (use) = LLVMGetNextUse(use))

/* A module, with a builder and the types that are used all the time. */
struct ir {
  LLVMModuleRef module;
  LLVMContextRef context;
  LLVMTargetDataRef layout;
  LLVMBuilderRef builder;
  LLVMTypeRef none, i8, i16, i32, i64, pointer;
  /* The metadata of our own loads and stores. It costs time, so null where no pass follows. */
  LLVMValueRef own_mark;
  unsigned own_kind;
};

struct ir ir_open(LLVMModuleRef module);
void ir_close(struct ir *ir);

/* An object's key in a `struct table`. */
static inline uint64_t ir_key(const void *object) { return (uintptr_t)object; }

static inline LLVMValueRef ir_i32(const struct ir *ir, uint32_t number) {
  return LLVMConstInt(ir->i32, number, false);
}

static inline LLVMValueRef ir_i64(const struct ir *ir, uint64_t number) {
  return LLVMConstInt(ir->i64, number, false);
}

/* Whether the module defines this global. A body that is there only for inlining does not count. */
static inline bool ir_is_defined(LLVMValueRef global) {
  return !LLVMIsDeclaration(global) && LLVMGetLinkage(global) != LLVMAvailableExternallyLinkage;
}

/* Whether a function must stay as it is. One that asks for no sanitizer's instrumentation may run
 * before our runtime is ready, as a program's own malloc does. */
bool ir_is_bare(LLVMValueRef function);

const char *ir_name(LLVMValueRef value);
bool ir_name_starts(LLVMValueRef value, const char *prefix);

/* The attribute of a function, or of its parameter `index`; null if it has none. */
LLVMAttributeRef ir_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name);
/* These two take a function or a call. */
void ir_add_attribute(const struct ir *ir, LLVMValueRef holder, const char *name);
void ir_remove_attribute(LLVMValueRef holder, const char *name);
/* Gives the function optnone, and takes away the attributes that cannot go with it. */
void ir_forbid_optimising(const struct ir *ir, LLVMValueRef function);

/* The module's function of this name, declared if need be. */
LLVMValueRef ir_declare(const struct ir *ir, const char *name, LLVMTypeRef type);
/* Likewise, a variable of the runtime's. */
LLVMValueRef ir_runtime_variable(const struct ir *ir, const char *name, size_t size);
/* A global that only this module sees. */
LLVMValueRef ir_define(const struct ir *ir, const char *name, LLVMValueRef content, bool constant);
void ir_add_constructor(const struct ir *ir, LLVMValueRef function, unsigned priority);

/* Calls an intrinsic of one argument, which takes or gives a pointer. */
LLVMValueRef ir_call_intrinsic(const struct ir *ir, const char *name, LLVMValueRef argument);

LLVMValueRef ir_offset(const struct ir *ir, LLVMValueRef address, uint64_t bytes);
/* Accesses of our own, which neither tracing nor the project's sanitizers look at. */
LLVMValueRef ir_load(const struct ir *ir, LLVMTypeRef type, LLVMValueRef address);
void ir_store(const struct ir *ir, LLVMValueRef value, LLVMValueRef address);
bool ir_is_own_access(const struct ir *ir, LLVMValueRef instruction);

LLVMValueRef ir_first_after_phis(LLVMBasicBlockRef block);
/* Moves the builder to where a phi may go. */
void ir_position_at_start(const struct ir *ir, LLVMBasicBlockRef block);
/* Moves the builder past the block's phis, landing pad and allocas. */
void ir_position_at_head(const struct ir *ir, LLVMBasicBlockRef block);

/* Says how likely each way of a br is, which decides the layout of its blocks. */
void ir_weigh_branch(const struct ir *ir, LLVMValueRef branch, uint32_t if_true, uint32_t if_false);
