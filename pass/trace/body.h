/* Writes a traced body: a copy of each instruction of the source function, with hooks.
 *
 * Most code computes on nothing that has a label, so the code is cut into segments, and the hooks
 * of a segment share one block behind one test. A segment ends before each call and terminator.
 *
 *   %x = load i8, ptr %p            %x = load i8, ptr %p
 *   %y = add i8 %x, %k        =>    %y = add i8 %x, %k
 *                                   br (flags[%p] | label of %k), %hooks, %join
 *                             hooks: %lx = __symsan_load(%p, ...)
 *                                    %ly = __symsan_binary(ADD, %lx, %x, label of %k, %k)
 *                             join:  label of %y = phi [0, ...], [%ly, %hooks]
 *
 * Where code is so seldom run that its size matters more, a segment is *unguarded*: its hooks
 * follow its copies, with no test.
 *
 * The trace_* functions of the other modules each copy the current instruction and add its hooks.
 * Functions here take values of the source function, unless they say otherwise. */
#pragma once

#include "pass/coverage/sites.h"
#include "pass/trace/types.h"

/* Consecutive instructions whose hooks are called together. `test` is the block that decides
 * whether its hooks are called. An unguarded one has no `join`, and ends with `hooks` empty. */
struct segment {
  LLVMBasicBlockRef test, hooks, join;
};

struct label {
  LLVMValueRef value;
  /* One more than the index of the segment whose hooks made it; 0 if it is usable anywhere. */
  size_t segment;
};

struct body {
  const struct ir *ir;
  struct sites *sites;
  const struct table *clones; /* function -> the function that holds its traced body */
  LLVMValueRef source, target;
  LLVMValueRef instruction; /* the one being traced */
  LLVMBasicBlockRef block;  /* where copies go */

  struct table copies;      /* value or block -> its copy */
  struct table label_slots; /* alloca whose address is never seen -> an alloca for its label */
  struct table label_index; /* value -> one more than its index in `labels` */
  VEC(struct label) labels;

  VEC(struct segment) segments;
  bool in_segment, is_unguarded;
  unsigned hook_count;
  uint32_t stored_site;   /* one more than the site that this segment's hooks last named */
  LLVMValueRef guards[2]; /* an i32 and an i64, or null: not both zero if the hooks have work */
  struct table guarded;   /* what is in `guards` already -> the number of segments then */

  /* Allocas of the target, filled on entry. Values that lived through the whole function would
   * take the register allocator longer than all others together. */
  LLVMValueRef shadow_flags, shadow_mask, thread;
  struct table loaded; /* hash of a block and such a variable -> its value there */
  LLVMValueRef scratch;
};

void body_destroy(struct body *body);

LLVMValueRef copy_of(const struct body *body, LLVMValueRef value);
LLVMBasicBlockRef copy_of_block(const struct body *body, LLVMBasicBlockRef block);
/* Appends a copy of the instruction being traced. */
LLVMValueRef copy_instruction(struct body *body);

/* These move the builder: to where copies go, or among the hooks of the segment, which begins if
 * need be. Each of the functions below them leaves it among the hooks. */
LLVMBuilderRef among_copies(struct body *body);
LLVMBuilderRef among_hooks(struct body *body);
void end_segment(struct body *body);

/* Whether anything uses the value but the hooks of the boundary pass, which take no labels. */
bool needs_label(LLVMValueRef value);
bool has_label(const struct body *body, LLVMValueRef value);
/* The value's label, for a hook of this segment. The hooks will now be called if it is not 0. */
LLVMValueRef label_of(struct body *body, LLVMValueRef value);
/* The value's label, for use after the segment has ended. */
LLVMValueRef settled_label(struct body *body, LLVMValueRef value);
void set_label(struct body *body, LLVMValueRef value, LLVMValueRef label);
void set_settled_label(struct body *body, LLVMValueRef value, LLVMValueRef label);
void share_label(struct body *body, LLVMValueRef value, LLVMValueRef with);

/* The segment's hooks will be called if this integer of the target is not 0. */
void guard_on(struct body *body, LLVMValueRef number);
/* Or if the label in this alloca of the target is not 0. */
void guard_on_slot(struct body *body, LLVMValueRef slot);
/* Or if these bytes have a label. */
void guard_on_memory(struct body *body, LLVMValueRef address, uint64_t size);

/* A scalar's bits as an i64. */
LLVMValueRef bits_of(struct body *body, LLVMValueRef value);
/* Stores the value as operand `position` of a hook for wide values, and returns where they begin.
 */
LLVMValueRef spill(struct body *body, LLVMValueRef value, unsigned position);
/* A site of this module, as the trace numbers it. Built where the builder is. */
LLVMValueRef site_number(struct body *body, uint32_t site);

/* An alloca of the target. */
LLVMValueRef add_local(struct body *body, LLVMTypeRef type);

/* A variable that is not written after the prologue, loaded once in the builder's block. */
LLVMValueRef load_once(struct body *body, LLVMTypeRef type, LLVMValueRef address);

/* The address of a member of `struct thread_state`. Built where the builder is. */
#define THREAD_MEMBER(body, member)                                                                \
  ir_offset((body)->ir, load_once(body, (body)->ir->pointer, (body)->thread),                      \
            offsetof(struct thread_state, member))

/* Calls __symsan_NAME with values of the target: among the hooks, or always. */
#define ARGUMENTS(...)                                                                             \
  (LLVMValueRef[]){__VA_ARGS__}, sizeof((LLVMValueRef[]){__VA_ARGS__}) / sizeof(LLVMValueRef)
#define LABEL_HOOK(body, name, ...)                                                                \
  call_hook(body, (body)->ir->i32, "__symsan_" #name, ARGUMENTS(__VA_ARGS__))
#define HOOK(body, name, ...)                                                                      \
  call_hook(body, (body)->ir->none, "__symsan_" #name, ARGUMENTS(__VA_ARGS__))
/* Among the hooks too, for one that only hands labels on, and so need not know the site. */
#define PASSING_HOOK(body, name, ...) call_passing(body, "__symsan_" #name, ARGUMENTS(__VA_ARGS__))
#define ALWAYS_HOOK(body, name, ...) call_always(body, "__symsan_" #name, ARGUMENTS(__VA_ARGS__))

LLVMValueRef call_hook(struct body *body, LLVMTypeRef result, const char *name,
                       LLVMValueRef *arguments, size_t count);
void call_passing(struct body *body, const char *name, LLVMValueRef *arguments, size_t count);
void call_always(struct body *body, const char *name, LLVMValueRef *arguments, size_t count);

/* Counts a loss if any operand of the instruction being traced has a label. */
void lose_operands(struct body *body, uint32_t cause);
/* Concretizes this scalar: adds the path constraint that it keeps its value. */
void pin(struct body *body, LLVMValueRef value);
