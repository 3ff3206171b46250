#include "pass/boundary/lengths.h"

#include "pass/boundary/arguments.h"
#include "pass/boundary/callees.h"
#include "pass/boundary/traits.h"
#include "pass/boundary/values.h"
#include "support/tuning.h"

enum relation {
  UNRELATED,
  IS_LENGTH,
  GROWS_WITH_LENGTH,
  BELOW_LENGTH, /* it would wrap around for a short text */
};

static enum relation relation_of(struct flow_state *state, LLVMValueRef value, int depth) {
  value = value_resolve(state->unit, value);
  if (table_get(&state->lengths, ir_key(value))) return IS_LENGTH;
  if (value_is_call(value) && callee_kind(state->unit, value) == CALLS_STRLEN)
    return table_get(&state->aliases, ir_key(LLVMGetOperand(value, 0))) ? IS_LENGTH : UNRELATED;
  LLVMOpcode opcode;
  LLVMValueRef operands[2];
  if (depth > PASS_LENGTH_DEPTH || !value_is_arithmetic(value, &opcode, operands)) return UNRELATED;
  enum relation left = relation_of(state, operands[0], depth + 1);
  enum relation right = relation_of(state, operands[1], depth + 1);
  if (!left && !right) return UNRELATED;
  int64_t number;
  bool subtracts =
      opcode == LLVMSub || (value_is_number(state->unit, operands[1], &number) && number < 0);
  return subtracts || left == BELOW_LENGTH || right == BELOW_LENGTH ? BELOW_LENGTH
                                                                    : GROWS_WITH_LENGTH;
}

/* What follows the text of a variadic function is described by it, and is not its length. */
static int argument_count(struct sink sink) {
  return sink.index == callee_format_index(sink.user) ? callee_fixed_count(sink.user)
                                                      : (int)LLVMGetNumArgOperands(sink.user);
}

static void add_length(struct flow_state *state, LLVMValueRef instruction, int operand,
                       unsigned bits, struct length_formula formula) {
  bool is_argument = operand >= 0 && value_is_call(instruction) &&
                     callee_kind(state->unit, instruction) == CALLS_UNKNOWN;
  VEC_PUSH(&state->flow.lengths,
           (struct length_use){instruction, operand, formula,
                               is_argument ? parameter_key(instruction, operand) : 0});
  flow_limit_size(&state->flow, state->content, formula_max_size(formula, bits));
}

/* Whether a number that equals the literal's length is likely to be meant as that. */
static bool is_meant_as_length(struct flow_state *state, struct sink sink, int index,
                               int64_t number) {
  struct unit *unit = state->unit;
  bool wide = value_bits(LLVMGetOperand(sink.user, index)) == 64;
  bool is_convincing = number >= PASS_MIN_SURE_LENGTH;
  LLVMValueRef callee = callee_function(sink.user);
  enum callee_kind kind = callee_kind(unit, sink.user);
  if ((kind == CALLS_LIBRARY || kind == CALLS_TEST) && parameter_is_no_length(callee, index))
    return false;
  if (argument_buffer_size(unit, sink.user, sink.index - 1) == (int64_t)state->content->bytes.size)
    return false; /* it may be the length of both */
  if (index == sink.index + 1) return wide || is_convincing || !content_is_text(state->content);
  if (argument_buffer_size(unit, sink.user, index - 1)) return false;
  return index == sink.index - 1 ? is_convincing || (wide && number > 1) : is_convincing && wide;
}

static bool take_constant(struct flow_state *state, struct sink sink, int index) {
  if (index < 0 || index >= argument_count(sink)) return false;
  LLVMValueRef argument = LLVMGetOperand(sink.user, index);
  int64_t number;
  struct length_formula formula;
  if (!value_is_number(state->unit, argument, &number) ||
      !content_has_length(state->content, number, &formula) ||
      !is_meant_as_length(state, sink, index, number))
    return false;
  add_length(state, sink.user, index, value_bits(argument), formula);
  /* Only a size_t straight after the text says surely that the callee needs no terminator. */
  state->flow.unmeasured |=
      state->content->terminated && !content_has_zeros(state->content) &&
      (formula.extra || index != sink.index + 1 || value_bits(argument) != 64);
  return true;
}

/* The index of the argument that is now changed with the literal, or -1. */
static int find_constant(struct flow_state *state, struct sink sink) {
  if (!sink.exact || callee_kind(state->unit, sink.user) == CALLS_MEMCPY) return -1;
  if (take_constant(state, sink, sink.index + 1)) return sink.index + 1;
  for (int i = 0; i < argument_count(sink); i++)
    if (take_constant(state, sink, i)) return i;
  return -1;
}

/* The index of an argument that the test computes from the literal's length, or -1. */
static int find_computed(struct flow_state *state, struct sink sink) {
  int found = -1;
  for (int i = 0; i < argument_count(sink); i++) {
    LLVMValueRef argument = LLVMGetOperand(sink.user, i);
    enum relation relation = value_bits(argument) ? relation_of(state, argument, 0) : UNRELATED;
    if (!relation) continue;
    found = i;
    state->flow.keeps_size |= relation == BELOW_LENGTH;
    state->flow.unmeasured |= relation != IS_LENGTH || i != sink.index + 1;
  }
  return found;
}

static void allow_for_number(struct flow_state *state, LLVMValueRef argument) {
  const struct content *content = state->content;
  int64_t number;
  if (value_bits(argument) < 8) return;
  if (!value_is_number(state->unit, argument, &number)) {
    state->flow.sized = state->has_unknown_number = true;
    keep_storage(state, WHOLE_STORAGE);
  } else if (number > 0 && (uint64_t)number <= content->bytes.size) {
    state->flow.sized = true;
    keep_storage(state, (number + 1) * content->element_size); /* it may be an index too */
  }
}

bool lengths_in_call(struct flow_state *state, struct sink sink) {
  int index = find_computed(state, sink);
  if (index < 0) index = find_constant(state, sink);
  if (index < 0) {
    for (int i = 0; i < argument_count(sink); i++)
      allow_for_number(state, LLVMGetOperand(sink.user, i));
    return false;
  }
  state->flow.measured = state->flow.sized = true;
  LLVMValueRef helper = callee_function(sink.user);
  if (callee_kind(state->unit, sink.user) == CALLS_TEST && index < (int)LLVMCountParams(helper))
    table_add(&state->lengths, ir_key(LLVMGetParam(helper, index)));
  return true;
}

bool lengths_replace_strlen(struct flow_state *state, struct sink sink) {
  struct unit *unit = state->unit;
  struct operand length = value_as_argument(unit, sink.user);
  if (!sink.exact || !state->content->is_constant || content_has_zeros(state->content) ||
      !LLVMIsACallInst(sink.user) || !length.index ||
      value_resolve(unit, LLVMGetOperand(length.user, length.index - 1)) !=
          value_resolve(unit, LLVMGetOperand(sink.user, 0)))
    return false;
  add_length(state, sink.user, -1, value_bits(LLVMGetOperand(length.user, length.index)),
             (struct length_formula){state->content->element_size, 0});
  return true;
}

/* The next or previous instruction in the order of the source, across UBSan's blocks. */
static LLVMValueRef neighbour(const struct unit *unit, LLVMValueRef instruction, bool forward) {
  do {
    LLVMBasicBlockRef block = LLVMGetInstructionParent(instruction);
    instruction = (forward ? LLVMGetNextInstruction : LLVMGetPreviousInstruction)(instruction);
    if (!instruction) {
      block = (forward ? LLVMGetNextBasicBlock : LLVMGetPreviousBasicBlock)(block);
      if (block) instruction = (forward ? LLVMGetFirstInstruction : LLVMGetLastInstruction)(block);
    }
  } while (instruction && unit_is_inert(unit, instruction));
  return instruction;
}

static bool are_fields_of_one_struct(const struct unit *unit, LLVMValueRef a, LLVMValueRef b) {
  int64_t from = 0, to = 0;
  a = value_resolve(unit, value_base(unit, LLVMGetOperand(a, 1), &from));
  b = value_resolve(unit, value_base(unit, LLVMGetOperand(b, 1), &to));
  return a == b && from != to && llabs(from - to) <= PASS_LENGTH_MEMBER_BYTES;
}

static bool take_stored(struct flow_state *state, struct sink sink, LLVMValueRef store) {
  LLVMValueRef value = LLVMGetOperand(store, 0);
  int64_t number;
  struct length_formula formula;
  if (!value_bits(value) || !are_fields_of_one_struct(state->unit, sink.user, store)) return false;
  enum relation relation = relation_of(state, value, 0);
  state->flow.keeps_size |= relation == BELOW_LENGTH;
  if (relation) return true;
  if (!sink.exact || !value_is_number(state->unit, value, &number) ||
      !content_has_length(state->content, number, &formula) ||
      number < (value_bits(value) == 64 ? 2 : PASS_MIN_SURE_LENGTH))
    return false;
  add_length(state, store, 0, value_bits(value), formula);
  return true;
}

bool lengths_beside_store(struct flow_state *state, struct sink sink) {
  for (int forward = 1; forward >= 0; forward--) {
    LLVMValueRef near = sink.user;
    for (int i = 0;
         i < PASS_LENGTH_STORE_DISTANCE && (near = neighbour(state->unit, near, forward)); i++) {
      if (LLVMIsATerminatorInst(near) ||
          (value_is_call(near) && callee_kind(state->unit, near) != CALLS_STRLEN))
        break;
      if (LLVMIsAStoreInst(near) && take_stored(state, sink, near)) return true;
    }
  }
  return false;
}

void lengths_elsewhere(struct flow_state *state) {
  struct flow *flow = &state->flow;
  struct length_formula formula;
  flow->keeps_size |= state->has_unknown_number && (flow->measured || flow->addressed);
  VEC_EACH (loose, &state->unit->loose_numbers) {
    if ((uint64_t)loose->number > state->content->bytes.size ||
        !table_get(&state->aliases, ir_key(loose->function)))
      continue;
    if (content_has_length(state->content, loose->number, &formula)
            ? !flow->measured || (flow->copied && loose->follows_buffer)
            : flow->copied && loose->follows_buffer)
      keep_storage(state, WHOLE_STORAGE);
  }
}

static void add_loose_number(struct unit *unit, LLVMValueRef user, int index, bool follows_buffer) {
  int64_t number;
  if (value_is_number(unit, LLVMGetOperand(user, index), &number) && number > 1)
    VEC_PUSH(&unit->loose_numbers,
             (struct loose_number){value_function(user), number, follows_buffer});
}

static void add_loose_numbers(struct unit *unit, LLVMValueRef user) {
  unsigned stores;
  if (LLVMIsAStoreInst(user) && !value_is_variable(unit, LLVMGetOperand(user, 1), &stores))
    add_loose_number(unit, user, 0, false);
  if (!value_is_call(user) || callee_kind(unit, user) > CALLS_TEST) return;
  for (int i = 0; i < (int)LLVMGetNumArgOperands(user); i++) {
    LLVMValueRef before = i ? value_resolve(unit, LLVMGetOperand(user, i - 1)) : user;
    if (!LLVMIsAGlobalVariable(before) || !LLVMIsGlobalConstant(before))
      add_loose_number(unit, user, i, argument_buffer_size(unit, user, i - 1) != NO_BUFFER);
  }
}

void lengths_scan_unit(struct unit *unit) {
  VEC_EACH (function, &unit->tests) {
    values_t instructions = unit_instructions(unit, *function);
    VEC_EACH (instruction, &instructions)
      add_loose_numbers(unit, *instruction);
    VEC_FREE(&instructions);
  }
}
