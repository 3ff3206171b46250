/* First finds every value that may point into the literal, through variables and the unit's own
 * helpers. Then judges each place that such a value is handed to. */
#include "pass/boundary/arguments.h"
#include "pass/boundary/callees.h"
#include "pass/boundary/names.h"
#include "pass/boundary/values.h"
#include "pass/boundary/walk.h"
#include "protocol/boundary.h"

static void follow(struct walk *walk, LLVMValueRef value, bool exact);

static void note_callee(struct flow *flow, uint64_t callee) {
  flow->callee = !flow->has_callee || flow->callee == callee ? callee : CALLEE_IS_OTHER;
  flow->has_callee = true;
}

void flow_escape(struct flow *flow, bool with_length) {
  flow->feeds = flow->passed = flow->sized = flow->unmeasured = true;
  flow->measured |= with_length;
  if (!with_length) flow->min_storage = WHOLE_STORAGE;
}

void flow_limit_size(struct flow *flow, const struct content *content, size_t size) {
  if (size && size < content->size) size = content->size;
  if (size && (!flow->max_size || size < flow->max_size)) flow->max_size = size;
}

static void follow_store(struct walk *walk, LLVMValueRef store, bool exact) {
  LLVMValueRef address = LLVMGetOperand(store, 1);
  unsigned stores;
  bool variable = value_is_variable(walk->unit, address, &stores);
  if (!variable) VEC_PUSH(&walk->sinks, (struct sink){store, 0, exact});
  if (!LLVMIsAAllocaInst(address)) return;
  EACH_USER (user, address)
    if (LLVMIsALoadInst(user)) follow(walk, user, exact && variable && stores == 1);
}

static void follow_call(struct walk *walk, struct sink sink) {
  VEC_PUSH(&walk->sinks, sink);
  enum callee_kind kind = callee_kind(walk->unit, sink.user);
  LLVMValueRef helper = callee_function(sink.user);
  if (kind == CALLS_TEST && sink.index < (int)LLVMCountParams(helper) &&
      sink.index != callee_format_index(sink.user))
    follow(walk, LLVMGetParam(helper, sink.index), false);
  if ((kind == CALLS_SEARCH || kind == CALLS_STRDUP) && sink.index == 0)
    follow(walk, sink.user, false);
}

static void follow_integer(struct walk *walk, LLVMValueRef integer) {
  walk->flow.addressed = true;
  EACH_USER (user, integer)
    if (value_is_call(user) && callee_kind(walk->unit, user) == CALLS_GENERATOR)
      flow_escape(&walk->flow, false);
}

static void follow_operand(struct walk *walk, LLVMValueRef user, int index, bool exact) {
  struct step step;
  if (value_is_step(walk->unit, user, &step)) {
    bool moves = step.offset || step.stride;
    if (moves) walk_keep_storage(walk, WHOLE_STORAGE);
    follow(walk, user, exact && !moves);
  } else if (value_is_call(user)) {
    follow_call(walk, (struct sink){user, index, exact});
  } else if (LLVMIsAStoreInst(user) && index == 0) {
    follow_store(walk, user, exact);
  } else if (LLVMIsAStoreInst(user) || LLVMIsALoadInst(user)) {
    walk->flow.feeds |= LLVMIsALoadInst(user) != NULL;
    walk->flow.unmeasured = true;
    walk_keep_storage(walk, WHOLE_STORAGE);
  } else if (LLVMIsAPHINode(user) || LLVMIsASelectInst(user)) {
    follow(walk, user, false);
  } else if (LLVMIsAICmpInst(user)) {
    walk->flow.addressed |= !LLVMIsAConstantPointerNull(LLVMGetOperand(user, !index));
  } else if (LLVMIsAPtrToIntInst(user)) {
    follow_integer(walk, user);
  } else {
    flow_escape(&walk->flow, false);
  }
}

static void follow(struct walk *walk, LLVMValueRef value, bool exact) {
  if (!table_add(&walk->aliases, ir_key(value))) return;
  if (LLVMIsAInstruction(value)) table_add(&walk->aliases, ir_key(value_function(value)));
  operands_t operands = unit_operands_of(walk->unit, value);
  VEC_EACH (operand, &operands)
    follow_operand(walk, operand->user, operand->index, exact);
  VEC_FREE(&operands);
}

/* Whether this is a link in a chain of << that starts at one of the standard streams. */
static bool prints_to_console(LLVMValueRef stream) {
  while (value_is_call(stream) && LLVMGetNumArgOperands(stream))
    stream = LLVMGetOperand(stream, 0);
  return LLVMIsAGlobalVariable(stream) &&
         name_in(ir_name(stream), "_Z*St*cout* _Z*St*cerr* _Z*St*clog*");
}

static void refuse(struct flow *flow, const char *reason) {
  flow->feeds = true;
  flow->refusal = reason;
}

static void judge_handover(struct walk *walk, struct sink sink, enum callee_kind kind) {
  struct flow *flow = &walk->flow;
  bool has_length = lengths_in_call(walk, sink);
  /* A reference to an array has its size in its type. */
  if (callee_has_attribute(sink.user, sink.index + 1, "dereferenceable")) {
    flow->sized = true;
    walk_keep_storage(walk, WHOLE_STORAGE);
  }
  if (kind == CALLS_TEST) {
    if (sink.index >= (int)LLVMCountParams(callee_function(sink.user))) flow_escape(flow, false);
    return;
  }
  flow->feeds = flow->passed = true;
  flow->unmeasured |= !has_length;
  flow->copied |= !callee_may_be_library(kind);
  flow->never_grows |= kind == CALLS_MEMCPY && !has_length;
  note_callee(flow, callee_identity(walk->unit, sink.user));
}

static void judge_string_copy(struct walk *walk, struct sink sink, enum callee_kind kind) {
  struct flow *flow = &walk->flow;
  flow->feeds = flow->passed = flow->copied = flow->unmeasured = true;
  int64_t room = kind == CALLS_STRCPY ? argument_buffer_size(walk->unit, sink.user, 0) : 0;
  if (room > walk->content->element_size)
    flow_limit_size(flow, walk->content, room - walk->content->element_size);
}

static void judge_format(struct walk *walk, struct sink sink, enum callee_kind kind) {
  if (!callee_may_be_library(kind)) return;
  refuse(&walk->flow, "used as a format");
  note_callee(&walk->flow, callee_identity(walk->unit, sink.user));
}

/* False if the callee only reads the literal. */
static bool judge_call(struct walk *walk, struct sink sink) {
  LLVMValueRef call = sink.user;
  enum callee_kind kind = callee_kind(walk->unit, call);
  switch (kind) {
  case CALLS_WITH_PATH:
    if (sink.index == 0 || !name_in(callee_name(call), "f*open*"))
      refuse(&walk->flow, "used as a path");
    return false;
  case CALLS_WITH_COMMAND:
    refuse(&walk->flow, "used as a command");
    return false;
  case CALLS_WITH_VARIABLE:
    refuse(&walk->flow, "used in the environment");
    return false;
  case CALLS_STRLEN:
    walk->flow.addressed = true;
    return lengths_replace_strlen(walk, sink);
  case CALLS_FRAMEWORK:
  case CALLS_READER:
  case CALLS_SEARCH:
    return false;
  default:
    break;
  }
  if (sink.index == callee_format_index(call)) {
    judge_format(walk, sink, kind);
    return false;
  }
  if (callee_has_attribute(call, LLVMAttributeFunctionIndex, "noreturn") || prints_to_console(call))
    return false;
  if ((kind == CALLS_STRCPY || kind == CALLS_MEMCPY) && sink.index == 0) {
    walk_keep_storage(walk, WHOLE_STORAGE); /* it is written to */
    return false;
  }
  if (kind == CALLS_STRCPY || kind == CALLS_STRDUP)
    judge_string_copy(walk, sink, kind);
  else
    judge_handover(walk, sink, kind);
  return true;
}

struct flow flow_trace(struct unit *unit, const struct content *content, const values_t *starts,
                       const values_t *lengths) {
  struct walk walk = {.unit = unit, .content = content, .flow.callee = CALLEE_IS_OTHER};
  if (lengths)
    VEC_EACH (length, lengths)
      table_add(&walk.lengths, ir_key(*length));
  VEC_EACH (start, starts)
    follow(&walk, *start, !lengths);
  /* A helper's call comes before what the helper does, so its parameters are known by then. */
  VEC_EACH (sink, &walk.sinks) {
    if (LLVMIsAStoreInst(sink->user))
      flow_escape(&walk.flow, lengths_beside_store(&walk, *sink));
    else if (!judge_call(&walk, *sink))
      walk.flow.unmeasured = true;
  }
  if (walk.flow.feeds) lengths_elsewhere(&walk);
  table_free(&walk.aliases);
  table_free(&walk.lengths);
  VEC_FREE(&walk.sinks);
  return walk.flow;
}

void flow_free(struct flow *flow) { VEC_FREE(&flow->lengths); }
