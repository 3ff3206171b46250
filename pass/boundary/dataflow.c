/* First finds every value that may point into the literal, through variables and the unit's own
 * helper functions. Then classifies each call and store that is given such a value. */
#include "pass/boundary/dataflow.h"

#include "pass/boundary/arguments.h"
#include "pass/boundary/callees.h"
#include "pass/boundary/lengths.h"
#include "pass/boundary/values.h"
#include "protocol/boundary.h"
#include "roles/names.h"

static void follow(struct flow_state *state, LLVMValueRef value, bool exact);

static void note_callee(struct flow *flow, uint64_t callee) {
  flow->callee = !flow->has_callee || flow->callee == callee ? callee : CALLEE_IS_OTHER;
  flow->has_callee = true;
}

static void follow_store(struct flow_state *state, LLVMValueRef store, bool exact) {
  LLVMValueRef address = LLVMGetOperand(store, 1);
  unsigned stores;
  bool variable = value_is_variable(state->unit, address, &stores);
  if (!variable) VEC_PUSH(&state->sinks, (struct sink){store, 0, exact});
  if (!LLVMIsAAllocaInst(address)) return;
  EACH_USER (user, address)
    if (LLVMIsALoadInst(user)) follow(state, user, exact && variable && stores == 1);
}

static void follow_call(struct flow_state *state, struct sink sink) {
  VEC_PUSH(&state->sinks, sink);
  enum callee_kind kind = callee_kind(state->unit, sink.user);
  LLVMValueRef helper = callee_function(sink.user);
  if (kind == CALLS_TEST && sink.index < (int)LLVMCountParams(helper))
    follow(state, LLVMGetParam(helper, sink.index), false);
  if ((kind == CALLS_SEARCH || kind == CALLS_STRDUP) && sink.index == 0)
    follow(state, sink.user, false);
}

static void follow_integer(struct flow_state *state, LLVMValueRef integer) {
  state->flow.addressed = true;
  EACH_USER (user, integer)
    if (value_is_call(user) && callee_kind(state->unit, user) == CALLS_GENERATOR)
      flow_escape(&state->flow, false);
}

static void follow_operand(struct flow_state *state, LLVMValueRef user, int index, bool exact) {
  struct gep_offset gep;
  if (value_is_gep(state->unit, user, &gep)) {
    bool moves = gep.offset || gep.stride;
    if (moves) keep_storage(state, WHOLE_STORAGE);
    follow(state, user, exact && !moves);
  } else if (value_is_call(user)) {
    follow_call(state, (struct sink){user, index, exact});
  } else if (LLVMIsAStoreInst(user) && index == 0) {
    follow_store(state, user, exact);
  } else if (LLVMIsAStoreInst(user) || LLVMIsALoadInst(user)) {
    state->flow.feeds |= LLVMIsALoadInst(user) != NULL;
    state->flow.unmeasured = true;
    keep_storage(state, WHOLE_STORAGE);
  } else if (LLVMIsAPHINode(user) || LLVMIsASelectInst(user)) {
    follow(state, user, false);
  } else if (LLVMIsAICmpInst(user)) {
    state->flow.addressed |= !LLVMIsAConstantPointerNull(LLVMGetOperand(user, !index));
  } else if (LLVMIsAPtrToIntInst(user)) {
    follow_integer(state, user);
  } else {
    flow_escape(&state->flow, false);
  }
}

static void follow(struct flow_state *state, LLVMValueRef value, bool exact) {
  if (!table_add(&state->aliases, ir_key(value))) return;
  if (LLVMIsAInstruction(value)) table_add(&state->aliases, ir_key(value_function(value)));
  operands_t operands = unit_operands_of(state->unit, value);
  VEC_EACH (operand, &operands)
    follow_operand(state, operand->user, operand->index, exact);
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

static void classify_argument(struct flow_state *state, struct sink sink, enum callee_kind kind) {
  struct flow *flow = &state->flow;
  bool has_length = lengths_in_call(state, sink);
  /* A reference to an array has its size in its type. */
  if (callee_has_attribute(sink.user, sink.index + 1, "dereferenceable")) {
    flow->sized = true;
    keep_storage(state, WHOLE_STORAGE);
  }
  if (kind == CALLS_TEST) {
    if (sink.index >= (int)LLVMCountParams(callee_function(sink.user))) flow_escape(flow, false);
    return;
  }
  flow->feeds = flow->passed = true;
  flow->unmeasured |= !has_length;
  flow->copied |= !callee_may_be_library(kind);
  flow->never_grows |= kind == CALLS_MEMCPY && !has_length;
  note_callee(flow, callee_identity(state->unit, sink.user));
}

static void classify_string_copy(struct flow_state *state, struct sink sink,
                                 enum callee_kind kind) {
  struct flow *flow = &state->flow;
  flow->feeds = flow->passed = flow->copied = flow->unmeasured = true;
  int64_t room = kind == CALLS_STRCPY ? argument_buffer_size(state->unit, sink.user, 0) : 0;
  if (room > state->content->element_size)
    flow_limit_size(flow, state->content, room - state->content->element_size);
}

/* Whether a local or global buffer is, anywhere in the unit, handed to what may be the library. */
static bool is_passed_on(struct unit *unit, LLVMValueRef buffer) {
  EACH_USER (user, buffer) {
    if (unit_is_inert(unit, user)) continue;
    if (LLVMIsAGetElementPtrInst(user) && is_passed_on(unit, user)) return true;
    if (value_is_call(user) && callee_may_be_library(callee_kind(unit, user))) return true;
  }
  return false;
}

/* The runtime checks what a variadic function reads, so its text is an input; printf's is not. */
static void classify_format(struct flow_state *state, struct sink sink, enum callee_kind kind) {
  struct unit *unit = state->unit;
  LLVMValueRef output = value_base(unit, LLVMGetOperand(sink.user, 0), &(int64_t){0});
  if (kind == CALLS_STRCPY && value_object_type(output) && is_passed_on(unit, output))
    refuse(&state->flow, "used as a format");
  if (!callee_may_be_library(kind)) return;
  state->is_format = true;
  lengths_in_call(state, sink);
  note_callee(&state->flow, callee_identity(unit, sink.user));
}

static bool is_format(struct sink sink, enum callee_kind kind) {
  if (kind == CALLS_STRCPY && callee_is_like_vprintf(sink.user))
    return sink.index == (int)LLVMGetNumArgOperands(sink.user) - 2;
  return kind != CALLS_TEST && sink.index == callee_format_index(sink.user);
}

/* Whether the call makes a std::string that only a framework gets, such as the name of a suite. */
static bool makes_framework_text(struct unit *unit, LLVMValueRef call) {
  LLVMValueRef string = LLVMGetOperand(call, 0);
  if (!name_in(callee_name(call), "_ZNSt*12basic_string*C[12][EIB]*") || !LLVMIsAAllocaInst(string))
    return false;
  bool framework_gets_it = false;
  EACH_USER (user, string) {
    if (user == call || unit_is_inert(unit, user)) continue;
    if (!value_is_call(user)) return false;
    if (name_in(callee_name(user), "_ZNSt*12basic_string*D[12]*")) continue;
    /* A framework's other functions may hand it to a test later. */
    if (!name_in(
            callee_name(user),
            "*AddTestSuiteInstantiation* *AddTestCaseInstantiation* *AddTestPattern* "
            "*GetTestSuitePatternHolder* *CodeLocation* *MakeAndRegisterTestInfo* *ScopedTrace* "
            "*RecordProperty* *MarkAsIgnored* _ZN5Catch11SectionInfo*"))
      return false;
    framework_gets_it = true;
  }
  return framework_gets_it;
}

/* False if the callee only reads the literal. */
static bool classify_call(struct flow_state *state, struct sink sink) {
  LLVMValueRef call = sink.user;
  enum callee_kind kind = callee_kind(state->unit, call);
  switch (kind) {
  case CALLS_WITH_PATH:
    if (sink.index == 0 || !name_in(callee_name(call), "f*open*"))
      refuse(&state->flow, "used as a path");
    return false;
  case CALLS_WITH_COMMAND:
    refuse(&state->flow, "used as a command");
    return false;
  case CALLS_WITH_VARIABLE:
    refuse(&state->flow, "used in the environment");
    return false;
  case CALLS_STRLEN:
    state->flow.addressed = true;
    return lengths_replace_strlen(state, sink);
  case CALLS_FRAMEWORK:
  case CALLS_READER:
  case CALLS_SEARCH:
    return false;
  default:
    break;
  }
  if (kind == CALLS_CXX_STANDARD && makes_framework_text(state->unit, call)) return false;
  if (is_format(sink, kind)) {
    classify_format(state, sink, kind);
    return false;
  }
  bool ends_test = !callee_may_be_library(kind) &&
                   callee_has_attribute(call, LLVMAttributeFunctionIndex, "noreturn");
  if (ends_test || prints_to_console(call)) return false;
  if ((kind == CALLS_STRCPY || kind == CALLS_MEMCPY) && sink.index == 0) {
    keep_storage(state, WHOLE_STORAGE); /* it is written to */
    return false;
  }
  if (kind == CALLS_STRCPY || kind == CALLS_STRDUP)
    classify_string_copy(state, sink, kind);
  else
    classify_argument(state, sink, kind);
  return true;
}

struct flow dataflow_analyse(struct unit *unit, const struct content *content,
                             const values_t *starts, const values_t *lengths) {
  struct flow_state state = {.unit = unit, .content = content, .flow.callee = CALLEE_IS_OTHER};
  if (lengths)
    VEC_EACH (length, lengths)
      table_add(&state.lengths, ir_key(*length));
  VEC_EACH (start, starts)
    follow(&state, *start, !lengths);
  /* A helper's call comes before what the helper does, so its parameters are known by then. */
  VEC_EACH (sink, &state.sinks) {
    if (LLVMIsAStoreInst(sink->user))
      flow_escape(&state.flow, lengths_beside_store(&state, *sink));
    else if (!classify_call(&state, *sink))
      state.flow.unmeasured = true;
  }
  state.flow.only_format = state.is_format && !state.flow.feeds;
  state.flow.feeds |= state.is_format;
  state.flow.passed |= state.is_format;
  if (state.flow.feeds) lengths_elsewhere(&state);
  table_free(&state.aliases);
  table_free(&state.lengths);
  VEC_FREE(&state.sinks);
  return state.flow;
}
