#include "pass/boundary/failures.h"

#include "pass/boundary/callees.h"
#include "pass/boundary/values.h"
#include "protocol/failures.h"
#include "roles/names.h"
#include "support/hash.h"

enum { NOT_FALLIBLE = -1 };

struct hooker {
  struct unit *unit;
  struct table numbers; /* the hash of a fallible function's name to its number plus 1 */
};

/* Whether it has the type of malloc, calloc, realloc or strdup. */
static bool may_allocate(LLVMValueRef call) {
  unsigned count = LLVMGetNumArgOperands(call);
  return value_is_pointer(call) &&
         (count == 1 || (count == 2 && value_bits(LLVMGetOperand(call, 1))));
}

/* Nobody checks that a diagnostic has been written. */
static bool writes_to_stderr(LLVMValueRef call, const struct fallible *fallible) {
  LLVMValueRef stream = fallible->stream ? LLVMGetOperand(call, fallible->stream - 1) : NULL;
  return stream && LLVMIsALoadInst(stream) &&
         strcmp(ir_name(LLVMGetOperand(stream, 0)), "stderr") == 0;
}

static int fallible_number(const struct hooker *hooker, LLVMValueRef call) {
  if (!*callee_name(call)) return may_allocate(call) ? FALLIBLE_INDIRECT : NOT_FALLIBLE;
  int number = (int)table_get(&hooker->numbers, hash_text(callee_name(call), 0)) - 1;
  if (number == NOT_FALLIBLE || ir_is_defined(LLVMGetCalledValue(call)) ||
      LLVMCountParamTypes(LLVMGetCalledFunctionType(call)) != fallibles[number].arguments ||
      writes_to_stderr(call, &fallibles[number]))
    return NOT_FALLIBLE;
  return number;
}

static bool is_ordinary_call(LLVMValueRef instruction) {
  return value_is_call(instruction) && !LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)) &&
         !LLVMIsAIntrinsicInst(instruction) &&
         !ir_name_starts(LLVMGetCalledValue(instruction), "__symsan_");
}

/* `seen` counts the calls of each callee. How often clang repeats a destructor depends on the
 * variant, so those of one class are one site. */
static uint32_t site_of(LLVMValueRef function, LLVMValueRef call, struct table *seen) {
  uint64_t hash = hash_text(callee_name(call), hash_text(ir_name(function), 0));
  return callee_is_destructor(call) ? hash : hash_number((*table_at(seen, hash))++, hash);
}

static LLVMValueRef context_variable(const struct ir *ir) {
  LLVMValueRef variable = LLVMGetNamedGlobal(ir->module, CONTEXT_VARIABLE);
  if (variable) return variable;
  variable = LLVMAddGlobal(ir->module, ir->i64, CONTEXT_VARIABLE);
  LLVMSetThreadLocalMode(variable, LLVMInitialExecTLSModel);
  return variable;
}

struct context {
  LLVMValueRef address, outer;
};

/* LLVM's fast instruction selector gives up a whole block at a thread-local variable, so its
 * address is taken once. Only a coroutine may go on in another thread. */
static struct context read_context(const struct unit *unit, LLVMValueRef function) {
  const struct ir *ir = &unit->ir;
  unit_position_at_head(unit, LLVMGetEntryBasicBlock(function));
  LLVMValueRef address = context_variable(ir);
  if (!ir_attribute(function, LLVMAttributeFunctionIndex, "presplitcoroutine"))
    address = ir_call_intrinsic(ir, "llvm.threadlocal.address", address);
  return (struct context){address, ir_load(ir, ir->i64, address)};
}

static void enter_context(const struct ir *ir, struct context context, uint32_t site) {
  uint64_t own = 1 + site % ((1U << CONTEXT_SITE_BITS) - 1);
  LLVMValueRef shifted =
      LLVMBuildShl(ir->builder, context.outer, ir_i64(ir, CONTEXT_SITE_BITS), "");
  ir_store(ir, LLVMBuildOr(ir->builder, shifted, ir_i64(ir, own), ""), context.address);
}

static void ask_runtime(struct unit *unit, LLVMValueRef call, uint32_t site, unsigned number) {
  const struct ir *ir = &unit->ir;
  LLVMValueRef chosen = CALL_HOOK(unit, "fallible", ir->pointer, LLVMGetCalledValue(call),
                                  ir_i32(ir, site), ir_i32(ir, number));
  LLVMSetOperand(call, LLVMGetNumOperands(call) - 1, chosen);
}

/* Before optimisation only musttail marks a call, and nothing may come between it and its ret. */
static bool follows_tail_call(LLVMValueRef instruction) {
  LLVMValueRef before = LLVMGetPreviousInstruction(instruction);
  return before && LLVMIsACallInst(before) && LLVMIsTailCall(before);
}

static void leave_context(const struct ir *ir, const values_t *instructions,
                          struct context context) {
  VEC_EACH (instruction, instructions) {
    if (!LLVMIsAReturnInst(*instruction) || follows_tail_call(*instruction)) continue;
    LLVMPositionBuilderBefore(ir->builder, *instruction);
    ir_store(ir, context.outer, context.address);
  }
}

static void hook_function(const struct hooker *hooker, LLVMValueRef function, enum role role) {
  struct unit *unit = hooker->unit;
  const struct ir *ir = &unit->ir;
  values_t instructions = unit_instructions(unit, function);
  struct table seen = {0};
  struct context context = {0};
  VEC_EACH (instruction, &instructions) {
    LLVMValueRef call = *instruction;
    if (!is_ordinary_call(call)) continue;
    uint32_t site = site_of(function, call, &seen);
    int number = fallible_number(hooker, call);
    if (role == ROLE_LIBRARY && !context.outer) context = read_context(unit, function);
    LLVMPositionBuilderBefore(ir->builder, call);
    if (context.outer) enter_context(ir, context, site);
    if (number == NOT_FALLIBLE) continue;
    if (role != ROLE_TEST)
      ask_runtime(unit, call, site, number);
    else if (number < FALLIBLE_COUNT && fallibles[number].operation == OPERATION_ALLOCATE)
      ask_runtime(unit, call, site, number | FALLIBLE_IN_HOOK);
  }
  if (context.outer) leave_context(ir, &instructions, context);
  table_free(&seen);
  VEC_FREE(&instructions);
}

static bool is_allocator(const struct unit *unit, LLVMValueRef function) {
  const char *name = ir_name(function);
  return LLVMGetReturnType(LLVMGlobalGetValueType(function)) == unit->ir.pointer &&
         part_in(name, strlen(name), "*alloc*") && !name_in(name, "__wrap_* malloc calloc realloc");
}

void failures_hook(struct unit *unit) {
  struct hooker hooker = {.unit = unit};
  for (unsigned number = 0; number < FALLIBLE_COUNT; number++)
    *table_at(&hooker.numbers, hash_text(fallibles[number].name, 0)) = number + 1;
  EACH_FUNCTION (function, unit->ir.module) {
    if (!unit_can_hook(function)) continue;
    enum role role = place_of_function(unit->roles, function).role;
    if (role == ROLE_LIBRARY || role == ROLE_SYSTEM ||
        (role == ROLE_TEST && is_allocator(unit, function)))
      hook_function(&hooker, function, role);
  }
  table_free(&hooker.numbers);
}
