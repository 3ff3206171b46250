/* A translation unit as the boundary pass sees it: straight from clang, with every variable in an
 * alloca. The pass adds no block and no branch, so gcov counts what it would have counted.
 *
 * Every variant must come to the same decisions. So nothing may depend on what only some have:
 * UBSan's checks, lifetime markers, or the bodies that headers provide only for inlining. */
#pragma once

#include "pass/ir/ir.h"
#include "pass/roles/roles.h"
#include "support/alloc.h"
#include "support/table.h"

#include <llvm-c/Target.h>

typedef VEC(LLVMValueRef) values_t;

/* A constant in test code that may be the length of something that is not passed next to it. */
struct loose_number {
  LLVMValueRef function;
  int64_t number;
  bool follows_buffer;
};

struct unit {
  struct ir ir;
  LLVMTargetDataRef layout;
  struct roles *roles;
  values_t tests;       /* the test functions that can be hooked */
  struct table callees; /* function to 1 + its enum callee_kind */
  struct table texts;   /* hash of a text to the global that holds it */
  VEC(struct loose_number) loose_numbers;
  struct table keys; /* of the inputs described so far */
};

struct unit unit_open(LLVMModuleRef module);
void unit_close(struct unit *unit);

#define EACH_USER(user, value)                                                                     \
  for (LLVMUseRef use_ = LLVMGetFirstUse(value); use_; use_ = LLVMGetNextUse(use_))                \
    for (LLVMValueRef(user) = LLVMGetUser(use_); (user); (user) = NULL)

/* The function's instructions as they are now, without inert ones; for the caller to free. */
values_t unit_instructions(const struct unit *unit, LLVMValueRef function);

struct operand {
  LLVMValueRef user;
  int index;
};
typedef VEC(struct operand) operands_t;

/* Where a value is used, other than by an inert user; for the caller to free. */
operands_t unit_operands_of(const struct unit *unit, LLVMValueRef value);

/* Whether the analyses ignore this user: a sanitizer's check, a marker intrinsic, or a constant. */
bool unit_is_inert(const struct unit *unit, LLVMValueRef user);

/* Whether the function has a body of its own here that calls can be added to. */
bool unit_can_hook(LLVMValueRef function);

bool unit_is_test(const struct unit *unit, LLVMValueRef function);

uint64_t unit_size_of(const struct unit *unit, LLVMTypeRef type);

/* These put the builder there with no source line. The next instruction may be one that gcov passes
 * over, and a hook with its line would add that line to the counts. */
void unit_position_after(const struct unit *unit, LLVMValueRef instruction);
void unit_position_at_head(const struct unit *unit, LLVMBasicBlockRef block);

/* Calls a function of protocol/boundary.h, at the builder's position. */
LLVMValueRef unit_call_hook(const struct unit *unit, const char *name, LLVMTypeRef result,
                            LLVMValueRef *arguments, unsigned count);
#define CALL_HOOK(unit, name, result, ...)                                                         \
  unit_call_hook(unit, "__symsan_" name, result, (LLVMValueRef[]){__VA_ARGS__},                    \
                 COUNT_OF(((LLVMValueRef[]){__VA_ARGS__})))

/* A constant that is laid out as the C struct with these members. */
#define RECORD(unit, ...)                                                                          \
  LLVMConstStructInContext((unit)->ir.context, (LLVMValueRef[]){__VA_ARGS__},                      \
                           COUNT_OF(((LLVMValueRef[]){__VA_ARGS__})), false)

static inline LLVMValueRef unit_byte(const struct unit *unit, uint8_t number) {
  return LLVMConstInt(unit->ir.i8, number, false);
}

/* Globals with this content. A null text gives a null pointer. */
LLVMValueRef unit_bytes(const struct unit *unit, const void *bytes, size_t size);
LLVMValueRef unit_text(struct unit *unit, const char *text);
