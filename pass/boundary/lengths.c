/* Finds the numbers that go with a literal. One that is its length is changed with it. Any other
 * that could be a length keeps the storage from shrinking below it, as the library may trust it. */
#include "pass/boundary/arguments.h"
#include "pass/boundary/callees.h"
#include "pass/boundary/values.h"
#include "pass/boundary/walk.h"

enum {
  MAX_DEPTH = 4,
  TELLING_LENGTH = 4, /* a smaller number equals a length by chance, as a flag or an index */
  STORE_DISTANCE = 12,
  FIELD_DISTANCE = 16,
};

enum relation {
  UNRELATED,
  IS_LENGTH,
  GROWS_WITH_LENGTH,
  BELOW_LENGTH, /* it would wrap around for a short text */
};

static enum relation relation_of(struct walk *walk, LLVMValueRef value, int depth) {
  value = value_resolve(walk->unit, value);
  if (table_get(&walk->lengths, ir_key(value))) return IS_LENGTH;
  if (value_is_call(value) && callee_kind(walk->unit, value) == CALLS_STRLEN)
    return table_get(&walk->aliases, ir_key(LLVMGetOperand(value, 0))) ? IS_LENGTH : UNRELATED;
  LLVMOpcode opcode;
  LLVMValueRef operands[2];
  if (depth > MAX_DEPTH || !value_is_arithmetic(value, &opcode, operands)) return UNRELATED;
  enum relation left = relation_of(walk, operands[0], depth + 1);
  enum relation right = relation_of(walk, operands[1], depth + 1);
  if (!left && !right) return UNRELATED;
  int64_t number;
  bool subtracts =
      opcode == LLVMSub || (value_is_number(walk->unit, operands[1], &number) && number < 0);
  return subtracts || left == BELOW_LENGTH || right == BELOW_LENGTH ? BELOW_LENGTH
                                                                    : GROWS_WITH_LENGTH;
}

static void add_length(struct walk *walk, LLVMValueRef instruction, int operand, unsigned bits,
                       struct measure measure) {
  VEC_PUSH(&walk->flow.lengths, (struct length_use){instruction, operand, measure});
  flow_limit_size(&walk->flow, walk->content, measure_limit(measure, bits));
}

/* Whether a number that equals the literal's length is likely to be meant as that. */
static bool is_meant_as_length(struct walk *walk, struct sink sink, int index, int64_t number) {
  struct unit *unit = walk->unit;
  bool wide = value_bits(LLVMGetOperand(sink.user, index)) == 64;
  bool telling = number >= TELLING_LENGTH;
  if (argument_buffer_size(unit, sink.user, sink.index - 1) == (int64_t)walk->content->bytes.size)
    return false; /* it may be the length of both */
  if (index == sink.index + 1) return wide || telling || !content_is_text(walk->content);
  if (argument_buffer_size(unit, sink.user, index - 1)) return false;
  return index == sink.index - 1 ? telling || (wide && number > 1) : telling && wide;
}

static bool take_constant(struct walk *walk, struct sink sink, int index) {
  if (index < 0 || index >= (int)LLVMGetNumArgOperands(sink.user)) return false;
  LLVMValueRef argument = LLVMGetOperand(sink.user, index);
  int64_t number;
  struct measure measure;
  if (!value_is_number(walk->unit, argument, &number) ||
      !content_has_length(walk->content, number, &measure) ||
      !is_meant_as_length(walk, sink, index, number))
    return false;
  add_length(walk, sink.user, index, value_bits(argument), measure);
  /* Only a size_t straight after the text says surely that the callee needs no terminator. */
  walk->flow.unmeasured |= walk->content->terminated && !content_has_zeros(walk->content) &&
                           (measure.extra || index != sink.index + 1 || value_bits(argument) != 64);
  return true;
}

/* The index of the argument that is now changed with the literal, or -1. */
static int find_constant(struct walk *walk, struct sink sink) {
  if (!sink.exact || callee_kind(walk->unit, sink.user) == CALLS_MEMCPY) return -1;
  if (take_constant(walk, sink, sink.index + 1)) return sink.index + 1;
  for (int i = 0; i < (int)LLVMGetNumArgOperands(sink.user); i++)
    if (take_constant(walk, sink, i)) return i;
  return -1;
}

/* The index of an argument that the test computes from the literal's length, or -1. */
static int find_computed(struct walk *walk, struct sink sink) {
  int found = -1;
  for (int i = 0; i < (int)LLVMGetNumArgOperands(sink.user); i++) {
    LLVMValueRef argument = LLVMGetOperand(sink.user, i);
    enum relation relation = value_bits(argument) ? relation_of(walk, argument, 0) : UNRELATED;
    if (!relation) continue;
    found = i;
    walk->flow.keeps_size |= relation == BELOW_LENGTH;
    walk->flow.unmeasured |= relation != IS_LENGTH || i != sink.index + 1;
  }
  return found;
}

static void allow_for_number(struct walk *walk, LLVMValueRef argument) {
  const struct content *content = walk->content;
  int64_t number;
  if (value_bits(argument) < 8) return;
  if (!value_is_number(walk->unit, argument, &number)) {
    walk->flow.sized = walk->has_unknown_number = true;
    walk_keep_storage(walk, WHOLE_STORAGE);
  } else if (number > 0 && (uint64_t)number <= content->bytes.size) {
    walk->flow.sized = true;
    walk_keep_storage(walk, (number + 1) * content->element_size); /* it may be an index too */
  }
}

bool lengths_in_call(struct walk *walk, struct sink sink) {
  int index = find_computed(walk, sink);
  if (index < 0) index = find_constant(walk, sink);
  if (index < 0) {
    for (int i = 0; i < (int)LLVMGetNumArgOperands(sink.user); i++)
      allow_for_number(walk, LLVMGetOperand(sink.user, i));
    return false;
  }
  walk->flow.measured = walk->flow.sized = true;
  LLVMValueRef helper = callee_function(sink.user);
  if (callee_kind(walk->unit, sink.user) == CALLS_TEST && index < (int)LLVMCountParams(helper))
    table_add(&walk->lengths, ir_key(LLVMGetParam(helper, index)));
  return true;
}

bool lengths_replace_strlen(struct walk *walk, struct sink sink) {
  struct unit *unit = walk->unit;
  struct operand length = value_as_argument(unit, sink.user);
  if (!sink.exact || !walk->content->is_constant || content_has_zeros(walk->content) ||
      !LLVMIsACallInst(sink.user) || !length.index ||
      value_resolve(unit, LLVMGetOperand(length.user, length.index - 1)) !=
          value_resolve(unit, LLVMGetOperand(sink.user, 0)))
    return false;
  add_length(walk, sink.user, -1, value_bits(LLVMGetOperand(length.user, length.index)),
             (struct measure){walk->content->element_size, 0});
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
  return a == b && from != to && llabs(from - to) <= FIELD_DISTANCE;
}

static bool take_stored(struct walk *walk, struct sink sink, LLVMValueRef store) {
  LLVMValueRef value = LLVMGetOperand(store, 0);
  int64_t number;
  struct measure measure;
  if (!value_bits(value) || !are_fields_of_one_struct(walk->unit, sink.user, store)) return false;
  enum relation relation = relation_of(walk, value, 0);
  walk->flow.keeps_size |= relation == BELOW_LENGTH;
  if (relation) return true;
  if (!sink.exact || !value_is_number(walk->unit, value, &number) ||
      !content_has_length(walk->content, number, &measure) ||
      number < (value_bits(value) == 64 ? 2 : TELLING_LENGTH))
    return false;
  add_length(walk, store, 0, value_bits(value), measure);
  return true;
}

bool lengths_beside_store(struct walk *walk, struct sink sink) {
  for (int forward = 1; forward >= 0; forward--) {
    LLVMValueRef near = sink.user;
    for (int i = 0; i < STORE_DISTANCE && (near = neighbour(walk->unit, near, forward)); i++) {
      if (LLVMIsATerminatorInst(near) ||
          (value_is_call(near) && callee_kind(walk->unit, near) != CALLS_STRLEN))
        break;
      if (LLVMIsAStoreInst(near) && take_stored(walk, sink, near)) return true;
    }
  }
  return false;
}

void lengths_elsewhere(struct walk *walk) {
  struct flow *flow = &walk->flow;
  struct measure measure;
  flow->keeps_size |= walk->has_unknown_number && (flow->measured || flow->addressed);
  VEC_EACH (loose, &walk->unit->loose_numbers) {
    if ((uint64_t)loose->number > walk->content->bytes.size ||
        !table_get(&walk->aliases, ir_key(loose->function)))
      continue;
    if (content_has_length(walk->content, loose->number, &measure)
            ? !flow->measured || (flow->copied && loose->follows_buffer)
            : flow->copied && loose->follows_buffer)
      walk_keep_storage(walk, WHOLE_STORAGE);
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

void flow_prepare(struct unit *unit) {
  VEC_EACH (function, &unit->tests) {
    values_t instructions = unit_instructions(unit, *function);
    VEC_EACH (instruction, &instructions)
      add_loose_numbers(unit, *instruction);
    VEC_FREE(&instructions);
  }
}
