#include "pass/properties/asserted.h"

#include "pass/boundary/callees.h"
#include "pass/boundary/content.h"
#include "pass/boundary/values.h"
#include "pass/ir/debug.h"
#include "pass/ir/variables.h"
#include "roles/names.h"
#include "support/hash.h"
#include "support/tuning.h"

#include <string.h>

static const char failure_words[] =
    "*fail* *err* *mismatch* *wrong* *bad* *fatal* *abort* die *expected* *differ* *not?ok* "
    "*asserthelper*";
static const char verdict_names[] = "ok *_ok pass passed success* result ret rc status exit*";
static const char checking_names[] = "*assert* *check* *expect* *verify* *require* ok *_ok";

/* A number that the walk knows. It is `decided` if it follows from the comparison's answer. */
struct known {
  bool is_known, is_decided;
  int32_t number;
};

struct walk {
  struct unit *unit;
  struct table values; /* instructions and parameters, and the contents of variables */
  values_t callers;
  LLVMBasicBlockRef from; /* the block before this one */
  bool has_parted;        /* this code runs for only one of the answers */
  size_t caller_choice;   /* which call to return to, where none is known */
  VEC(uint64_t) signs;    /* of failure: a hash of the instruction, and of the number that it got */
};

static void remember(struct walk *walk, uint64_t key, struct known known) {
  *table_at(&walk->values, key) = (uint64_t)(uint32_t)known.number << 2 |
                                  (uint64_t)known.is_decided << 1 | (uint64_t)known.is_known;
}

static struct known recall(const struct walk *walk, uint64_t key) {
  uint64_t bits = table_get(&walk->values, key);
  return (struct known){bits & 1, bits >> 1 & 1, (int32_t)(bits >> 2)};
}

static uint64_t content_key(LLVMValueRef address) { return ir_key(address) + 1; }

static struct known value_of(const struct walk *walk, LLVMValueRef value) {
  if (LLVMIsAConstantInt(value) && value_bits(value) <= 64)
    return (struct known){true, .number = value_bits(value) == 1
                                              ? (int32_t)LLVMConstIntGetZExtValue(value)
                                              : (int32_t)LLVMConstIntGetSExtValue(value)};
  if (LLVMIsAConstantPointerNull(value) || LLVMIsAGlobalVariable(value))
    return (struct known){true, .number = !LLVMIsNull(value)};
  return recall(walk, ir_key(value));
}

static void add_sign(struct walk *walk, LLVMValueRef instruction, int32_t number) {
  VEC_PUSH(&walk->signs, hash_number((uint32_t)number, ir_key(instruction)));
}

static struct known compute(const struct walk *walk, LLVMValueRef instruction) {
  LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
  struct known a = value_of(walk, LLVMGetOperand(instruction, 0));
  struct known b = value_of(walk, LLVMGetOperand(instruction, 1));
  struct known result = {a.is_known && b.is_known, .is_decided = a.is_decided || b.is_decided};
  LLVMIntPredicate predicate = opcode == LLVMICmp ? LLVMGetICmpPredicate(instruction) : LLVMIntULT;
  if (predicate == LLVMIntEQ || predicate == LLVMIntNE)
    result.number = (a.number == b.number) == (predicate == LLVMIntEQ);
  else if (opcode == LLVMXor)
    result.number = a.number ^ b.number;
  else if (opcode == LLVMAnd && ((a.is_known && !a.number) || (b.is_known && !b.number)))
    result.is_known = true;
  else if (opcode == LLVMAnd)
    result.number = a.number & b.number;
  else
    result.is_known = false;
  return result.is_known ? result : (struct known){0};
}

static struct known evaluate(const struct walk *walk, LLVMValueRef instruction) {
  if (LLVMIsACastInst(instruction)) return value_of(walk, LLVMGetOperand(instruction, 0));
  if (LLVMIsALoadInst(instruction))
    return recall(walk, content_key(LLVMGetOperand(instruction, 0)));
  if (LLVMIsAICmpInst(instruction) || LLVMIsABinaryOperator(instruction))
    return compute(walk, instruction);
  struct known chosen = {0};
  if (LLVMIsASelectInst(instruction)) {
    struct known condition = value_of(walk, LLVMGetOperand(instruction, 0));
    if (condition.is_known)
      chosen = value_of(walk, LLVMGetOperand(instruction, condition.number ? 1 : 2));
  }
  for (unsigned i = 0; LLVMIsAPHINode(instruction) && i < LLVMCountIncoming(instruction); i++)
    if (LLVMGetIncomingBlock(instruction, i) == walk->from)
      chosen = value_of(walk, LLVMGetIncomingValue(instruction, i));
  chosen.is_decided = chosen.is_known;
  return chosen;
}

static bool variable_is_named(const struct walk *walk, LLVMValueRef address, const char *names) {
  char *name =
      LLVMIsAAllocaInst(address)
          ? debug_string(walk->unit->ir.context, debug_local_variable(address), DEBUG_VARIABLE_NAME)
          : xstrdup(LLVMIsAGlobalVariable(address) ? ir_name(address) : "");
  bool is_named = part_in(name, strlen(name), names);
  free(name);
  return is_named;
}

/* Such as failures++, failures += !same, or ok = false. */
static void walk_store(struct walk *walk, LLVMValueRef store) {
  LLVMValueRef value = LLVMGetOperand(store, 0), address = LLVMGetOperand(store, 1), operands[2];
  struct known stored = value_of(walk, value);
  remember(walk, content_key(address), stored);
  while (LLVMIsACastInst(value))
    value = LLVMGetOperand(value, 0);
  LLVMOpcode opcode;
  bool accumulates = value_is_arithmetic(value, &opcode, operands) &&
                     (opcode == LLVMAdd || opcode == LLVMOr || opcode == LLVMAnd);
  struct known step = {0};
  for (int i = 0; accumulates && i < 2; i++)
    if (value_of(walk, operands[i]).is_decided) step = value_of(walk, operands[i]);
  bool counts = step.is_decided && (opcode == LLVMAnd) == !step.number;
  if ((counts || walk->has_parted) &&
      (variable_is_named(walk, address, failure_words) ||
       ((counts || stored.is_known) && variable_is_named(walk, address, verdict_names))))
    add_sign(walk, store, stored.number);
}

static bool tells_of_failure(const struct walk *walk, LLVMValueRef argument) {
  if (LLVMIsALoadInst(argument)) argument = LLVMGetOperand(argument, 0);
  if (!LLVMIsAGlobalVariable(argument)) return false;
  if (name_in(ir_name(argument), "stderr _Z*St*cerr*")) return true;
  struct bytes text = {0};
  bool tells = ir_is_defined(argument) &&
               content_append(walk->unit, LLVMGetInitializer(argument), &text) &&
               part_in(bytes_text(&text), strlen(bytes_text(&text)), failure_words);
  bytes_free(&text);
  return tells;
}

static LLVMValueRef first_of(struct walk *walk, LLVMValueRef from, LLVMBasicBlockRef block) {
  walk->from = LLVMGetInstructionParent(from);
  return LLVMGetFirstInstruction(block);
}

static LLVMValueRef after(struct walk *walk, LLVMValueRef instruction) {
  return LLVMIsAInvokeInst(instruction)
             ? first_of(walk, instruction, LLVMGetNormalDest(instruction))
             : LLVMGetNextInstruction(instruction);
}

/* UBSan takes `noreturn` away, and puts a check that always fails before the `unreachable`. */
static bool never_returns(struct walk *walk, LLVMValueRef call) {
  LLVMValueRef next = after(walk, call);
  if (LLVMIsABranchInst(next) && LLVMIsConditional(next) && ir_is_own_access(&walk->unit->ir, next))
    next = LLVMGetFirstInstruction(LLVMGetSuccessor(next, 0));
  return LLVMIsAUnreachableInst(next);
}

static LLVMValueRef walk_call(struct walk *walk, LLVMValueRef call) {
  const char *name = callee_name(call);
  enum callee_kind kind = callee_kind(walk->unit, call);
  unsigned count = LLVMGetNumArgOperands(call);
  struct known decided = {0};
  bool tells = part_in(name, strlen(name), failure_words);
  for (unsigned i = 0; i < count; i++) {
    LLVMValueRef argument = LLVMGetOperand(call, i);
    struct known known = LLVMIsAAllocaInst(argument) ? recall(walk, content_key(argument))
                                                     : value_of(walk, argument);
    if (known.is_decided) decided = known;
    tells = tells || (walk->has_parted && tells_of_failure(walk, argument));
  }
  remember(walk, ir_key(call), name_in(name, "llvm.expect.*") ? decided : (struct known){0});
  if (never_returns(walk, call)) {
    struct known status = name_in(name, "exit _[eE]xit") && count
                              ? value_of(walk, LLVMGetOperand(call, 0))
                              : (struct known){true, .number = 1};
    if (status.number) add_sign(walk, call, 0);
    return NULL;
  }
  if (walk->has_parted && tells) add_sign(walk, call, 0);
  if (decided.is_decided && kind != CALLS_TEST &&
      (kind == CALLS_FRAMEWORK || part_in(name, strlen(name), checking_names)))
    add_sign(walk, call, decided.number);
  if (kind != CALLS_TEST || (!decided.is_decided && !walk->has_parted)) return after(walk, call);
  LLVMValueRef helper = callee_function(call);
  for (unsigned i = 0; i < count && i < LLVMCountParams(helper); i++)
    remember(walk, ir_key(LLVMGetParam(helper, i)), value_of(walk, LLVMGetOperand(call, i)));
  VEC_PUSH(&walk->callers, call);
  return LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(helper));
}

/* A function that nothing calls by name is main, or a test in a table. Its result is a verdict. */
static LLVMValueRef walk_return(struct walk *walk, LLVMValueRef ret) {
  LLVMValueRef function = value_function(ret), call = NULL;
  struct known result =
      LLVMGetNumOperands(ret) ? value_of(walk, LLVMGetOperand(ret, 0)) : (struct known){0};
  if (walk->callers.count) call = walk->callers.items[--walk->callers.count];
  size_t choice = 0;
  EACH_USER (user, function)
    if (!call && value_is_call(user) && LLVMGetCalledValue(user) == function &&
        choice++ == walk->caller_choice)
      call = user;
  if (!call) {
    bool is_flag = result.is_known && value_bits(LLVMGetOperand(ret, 0)) == 1;
    if (!choice && result.is_known && is_flag == !result.number) add_sign(walk, ret, 0);
    return NULL;
  }
  result.is_decided = result.is_known;
  remember(walk, ir_key(call), result);
  walk->has_parted = false;
  return after(walk, call);
}

/* Whether the two ways of an `if` meet here. Code for a failure is entered by conditions alone. */
static bool is_join(LLVMBasicBlockRef block) {
  unsigned ways = 0;
  bool falls_in = false;
  EACH_USER (user, LLVMBasicBlockAsValue(block)) {
    ways++;
    falls_in |= LLVMIsABranchInst(user) && !LLVMIsConditional(user);
  }
  return ways > 1 && falls_in;
}

static LLVMValueRef walk_branch(struct walk *walk, LLVMValueRef branch) {
  unsigned way = 0; /* which is also where a sanitizer's check goes on */
  if (LLVMIsConditional(branch) && !ir_is_own_access(&walk->unit->ir, branch)) {
    struct known condition = value_of(walk, LLVMGetCondition(branch));
    if (!condition.is_known) return NULL;
    way = !condition.number;
    walk->has_parted |= condition.is_decided;
  }
  LLVMBasicBlockRef next = LLVMGetSuccessor(branch, way);
  if (!ir_is_own_access(&walk->unit->ir, branch) && is_join(next)) walk->has_parted = false;
  return first_of(walk, branch, next);
}

/* Returns the next instruction, or null if that is not known. */
static LLVMValueRef walk_one(struct walk *walk, LLVMValueRef instruction) {
  if (LLVMIsABranchInst(instruction)) return walk_branch(walk, instruction);
  if (LLVMIsAReturnInst(instruction)) return walk_return(walk, instruction);
  if (value_is_call(instruction)) return walk_call(walk, instruction);
  if (LLVMIsAStoreInst(instruction))
    walk_store(walk, instruction);
  else
    remember(walk, ir_key(instruction), evaluate(walk, instruction));
  return LLVMGetNextInstruction(instruction);
}

static void walk_from(struct walk *walk, LLVMValueRef comparison, const values_t *callers,
                      int32_t answer) {
  VEC_EACH (caller, callers)
    VEC_PUSH(&walk->callers, *caller);
  remember(walk, ir_key(comparison), (struct known){true, true, answer});
  LLVMValueRef next = after(walk, comparison);
  for (int steps = 0; next && next != comparison && steps < PASS_ASSERTION_STEPS;) {
    bool is_inert = unit_is_inert(walk->unit, next) && !LLVMIsATerminatorInst(next);
    steps += !is_inert;
    next = is_inert ? LLVMGetNextInstruction(next) : walk_one(walk, next);
  }
  table_free(&walk->values);
  VEC_FREE(&walk->callers);
}

static bool fails_for(struct unit *unit, LLVMValueRef comparison, const values_t *callers,
                      int32_t answer, size_t caller_choice) {
  struct walk unequal = {unit, .caller_choice = caller_choice}, equal = unequal;
  walk_from(&unequal, comparison, callers, answer);
  walk_from(&equal, comparison, callers, !answer);
  bool fails = false;
  VEC_EACH (sign, &unequal.signs) {
    bool is_shared = false;
    VEC_EACH (other, &equal.signs)
      is_shared |= *other == *sign;
    fails |= !is_shared;
  }
  VEC_FREE(&unequal.signs);
  VEC_FREE(&equal.signs);
  return fails;
}

bool comparison_is_asserted(struct unit *unit, const struct found_comparison *found,
                            const values_t *callers) {
  if (found->comparer != COMPARER_RESULT) return true;
  for (size_t choice = 0; choice < PASS_ASSERTION_CALLERS; choice++)
    if ((found->result != EQUAL_IF_ZERO &&
         fails_for(unit, found->instruction, callers, 0, choice)) ||
        (found->result != EQUAL_IF_NONZERO &&
         fails_for(unit, found->instruction, callers, 1, choice)))
      return true;
  return false;
}
