#include "pass/properties/provenance.h"

#include "pass/boundary/callees.h"
#include "pass/boundary/values.h"
#include "roles/names.h"
#include "support/hash.h"
#include "support/tuning.h"

/* What a value stands for: a number, or the object that a pointer leads to with all that it holds.
 * Pointers to one object share a cell. */
struct cell {
  const struct origin *origin;
  struct cell *content; /* of a plain variable */
  uint64_t array_size;  /* if it is an array of the test's */
  bool is_variable, is_constant;
  bool is_writable;  /* it is storage of the test's, and not something that it was handed */
  bool is_output;    /* a call has filled it */
  bool is_byproduct; /* that call returned a pointer too, so this is an error or a length */
};

struct tracer {
  struct unit *unit;
  struct names *names;
  void (*visit)(void *context, const struct traced_comparison *comparison);
  void *context;
  struct table globals; /* to their cells */
  struct table *locals; /* the same, for this call of this function */
  values_t callers;
  uint32_t moment, helper_moment;
  VEC(void *) owned;
};

static void *allocate(struct tracer *tracer, size_t size) {
  VEC_PUSH(&tracer->owned, xcalloc(1, size));
  return tracer->owned.items[tracer->owned.count - 1];
}

static struct origin *make_origin(struct tracer *tracer, enum origin_kind kind, LLVMValueRef what,
                                  const struct origin *const *parts, size_t count) {
  struct origin *origin = allocate(tracer, sizeof *origin + count * sizeof(struct origin *));
  *origin = (struct origin){kind, what, .moment = ++tracer->moment, .has_data = kind == ORIGIN_DATA,
                            .count = count};
  origin->signature = ir_key(kind == ORIGIN_CALL ? LLVMGetCalledValue(what) : what);
  for (size_t i = 0; i < count; i++) {
    origin->parts[i] = parts[i];
    origin->has_data |= parts[i] && parts[i]->has_data;
    origin->signature = hash_number(parts[i] ? parts[i]->signature : 0, origin->signature);
  }
  if (kind == ORIGIN_CHANGE) origin->signature = parts[0] ? parts[0]->signature : 0;
  return origin;
}

static const struct origin *mix(struct tracer *tracer, const struct origin *a,
                                const struct origin *b) {
  if (!a || !b || a == b) return a ? a : b;
  return make_origin(tracer, ORIGIN_MIX, NULL, (const struct origin *[]){a, b}, 2);
}

static struct cell *make_cell(struct tracer *tracer, const struct origin *origin) {
  struct cell *cell = allocate(tracer, sizeof *cell);
  cell->origin = origin;
  return cell;
}

static bool has_data(const struct cell *cell) { return cell->origin && cell->origin->has_data; }

static struct cell *cell_of(struct tracer *tracer, LLVMValueRef value);

static struct cell *first_cell(struct tracer *tracer, LLVMValueRef value) {
  LLVMValueRef operands[2];
  if (value_is_arithmetic(value, &(LLVMOpcode){LLVMAdd},
                          operands)) /* as part of a check of UBSan's */
    return make_cell(tracer, mix(tracer, cell_of(tracer, operands[0])->origin,
                                 cell_of(tracer, operands[1])->origin));
  struct cell *cell = make_cell(tracer, NULL);
  LLVMTypeRef type = value_object_type(value);
  bool is_global = LLVMIsAGlobalVariable(value);
  bool is_array = type && type_element_size(type);
  bool is_blank = is_global && ir_is_defined(value) && LLVMIsNull(LLVMGetInitializer(value));
  if (LLVMIsAArgument(value) || (is_global && !(is_blank && is_array)))
    cell->origin = make_origin(tracer, ORIGIN_DATA, value, NULL, 0);
  else if (LLVMIsAConstantInt(value))
    cell->origin = make_origin(tracer, ORIGIN_NUMBER, value, NULL, 0);
  cell->is_constant = is_global ? LLVMIsGlobalConstant(value) : LLVMIsAConstant(value) != NULL;
  cell->is_writable = type && !cell->is_constant;
  cell->is_variable = value_is_variable(tracer->unit, value, &(unsigned){0});
  cell->array_size = is_array ? unit_size_of(tracer->unit, type) : 0;
  return cell;
}

static struct cell *cell_of(struct tracer *tracer, LLVMValueRef value) {
  while (LLVMIsAConstantExpr(value))
    value = LLVMGetOperand(value, 0);
  struct table *table = LLVMIsAConstant(value) ? &tracer->globals : tracer->locals;
  if (!table_get(table, ir_key(value))) {
    struct cell *cell = first_cell(tracer, value);
    *table_at(table, ir_key(value)) = ir_key(cell);
  }
  return (struct cell *)table_get(table, ir_key(value));
}

static struct cell *operand_cell(struct tracer *tracer, LLVMValueRef user, unsigned index) {
  return cell_of(tracer, LLVMGetOperand(user, index));
}

/* The operands or arguments from `first` on. */
static const struct origin *mix_operands(struct tracer *tracer, LLVMValueRef user, unsigned first) {
  const struct origin *all = NULL;
  unsigned count =
      value_is_call(user) ? LLVMGetNumArgOperands(user) : (unsigned)LLVMGetNumOperands(user);
  /* The texts in flag ? "yes" : "no" only spell the flag. */
  bool chooses = LLVMIsASelectInst(user) || LLVMIsAPHINode(user);
  for (unsigned i = first; i < count; i++) {
    LLVMValueRef operand = LLVMGetOperand(user, i);
    if (!LLVMIsAConstantInt(operand) && !(chooses && LLVMIsAConstant(operand)))
      all = mix(tracer, all, cell_of(tracer, operand)->origin);
  }
  return all;
}

static void add_to(struct tracer *tracer, struct cell *cell, const struct origin *origin) {
  if (!cell->is_constant) cell->origin = mix(tracer, cell->origin, origin);
}

static bool returns_in_memory(LLVMValueRef call) {
  return LLVMGetNumArgOperands(call) && callee_has_attribute(call, 1, "sret");
}

static bool is_pointer_argument(LLVMValueRef call, unsigned index) {
  return value_is_pointer(LLVMGetOperand(call, index)) &&
         !(index == (unsigned)returns_in_memory(call) && name_in(callee_name(call), "_ZNK*"));
}

static void fill(struct tracer *tracer, struct cell *cell, const struct origin *call) {
  struct origin *buffer = NULL;
  if (cell->array_size) {
    buffer = make_origin(tracer, ORIGIN_BUFFER, NULL, NULL, 0);
    buffer->size = cell->array_size;
  }
  cell->origin = mix(tracer, call, buffer);
  cell->is_output = true;
}

/* In encode(text, out) after an earlier such call, the array that was filled longest ago. */
static struct cell *reused_buffer(struct tracer *tracer, LLVMValueRef call) {
  struct cell *oldest = NULL;
  unsigned pointers = 0;
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
    struct cell *cell = operand_cell(tracer, call, i);
    if (!is_pointer_argument(call, i)) continue;
    pointers++;
    if (!cell->is_output) continue;
    if (!cell->array_size) return NULL;
    if (!oldest || cell->origin->moment < oldest->origin->moment) oldest = cell;
  }
  return pointers > 1 ? oldest : NULL;
}

/* Lists what the call fills in: its object, or else whatever holds nothing yet. */
static size_t find_outputs(struct tracer *tracer, LLVMValueRef call, const struct name *name,
                           struct cell **outputs) {
  size_t count = 0;
  if (returns_in_memory(call) || name->is_constructor) {
    outputs[0] = operand_cell(tracer, call, 0);
    return 1;
  }
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
    struct cell *cell = operand_cell(tracer, call, i);
    if (is_pointer_argument(call, i) && !cell->is_constant &&
        ((!has_data(cell) && (cell->is_writable || !value_is_pointer(call))) ||
         (i && cell->is_byproduct)))
      outputs[count++] = cell;
  }
  bool converts = name->action == ACTION_ENCODES || name->action == ACTION_DECODES;
  if (!count && converts && (outputs[0] = reused_buffer(tracer, call))) count = 1;
  return count;
}

static void note_change(struct tracer *tracer, LLVMValueRef call, const struct origin *origin) {
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
    if (!value_is_pointer(LLVMGetOperand(call, i))) continue;
    struct cell *cell = operand_cell(tracer, call, i);
    if (!is_pointer_argument(call, i)) return;
    if (cell->is_constant) continue;
    cell->origin = make_origin(tracer, ORIGIN_CHANGE, NULL,
                               (const struct origin *[]){cell->origin, origin}, 2);
    return;
  }
}

static struct cell *trace_library_call(struct tracer *tracer, LLVMValueRef call) {
  const struct name *name = name_of_callee(tracer->names, call);
  if (name->action == ACTION_RELEASES && !LLVMGetFirstUse(call)) return NULL;
  unsigned count = LLVMGetNumArgOperands(call);
  struct cell **outputs = allocate(tracer, (count + 1) * sizeof(struct cell *));
  const struct origin **parts = allocate(tracer, (count + 1) * sizeof(struct origin *));
  size_t output_count = count ? find_outputs(tracer, call, name, outputs) : 0;
  for (size_t i = 0; i < output_count; i++)
    if (has_data(outputs[i])) outputs[i]->origin = NULL;
  for (unsigned i = 0; i < count; i++)
    parts[i] = operand_cell(tracer, call, i)->origin;
  const struct origin *origin = make_origin(tracer, ORIGIN_CALL, call, parts, count);
  bool gives_object = value_is_pointer(call) && LLVMGetFirstUse(call);
  for (size_t i = 0; i < output_count; i++) {
    fill(tracer, outputs[i], origin);
    outputs[i]->is_byproduct = gives_object && !outputs[i]->array_size;
  }
  if (!output_count && !gives_object && name->action < ACTION_MEASURES)
    note_change(tracer, call, origin);
  return make_cell(tracer, origin);
}

/* The standard library's and a framework's functions only pass on what they are given. */
static struct cell *trace_other_call(struct tracer *tracer, LLVMValueRef call,
                                     enum callee_kind kind) {
  const char *symbol = callee_name(call);
  if (!LLVMGetNumArgOperands(call) || callee_is_destructor(call)) return NULL;
  struct cell *first = operand_cell(tracer, call, 0);
  if (name_in(symbol, "malloc calloc _Zn[wa]m")) {
    struct cell *block = make_cell(tracer, NULL);
    int64_t size = 0;
    block->is_writable = true;
    if (*symbol != 'c' && value_is_number(tracer->unit, LLVMGetOperand(call, 0), &size))
      block->array_size = size;
    return block;
  }
  bool is_cxx = kind == CALLS_CXX_STANDARD || kind == CALLS_FRAMEWORK;
  bool replaces = returns_in_memory(call) || kind == CALLS_STRCPY || kind == CALLS_MEMCPY ||
                  (is_cxx && (name_of_callee(tracer->names, call)->is_constructor ||
                              name_in(symbol, "_ZN*aS[EIB]*")));
  if (replaces && !first->is_constant) {
    bool is_whole = first->is_writable && value_object_type(LLVMGetOperand(call, 0)) &&
                    !name_in(symbol, "*cat*");
    bool is_array = first->array_size && !name_in(symbol, "*cat* llvm.memcpy*");
    if (is_whole || is_array) first->origin = NULL;
    add_to(tracer, first, mix_operands(tracer, call, 1));
    return first;
  }
  if (kind == CALLS_CXX_STANDARD && value_is_pointer(LLVMGetOperand(call, 0))) {
    if (!name_in(symbol, "_ZNK* _ZSt*")) add_to(tracer, first, mix_operands(tracer, call, 1));
    if (value_is_pointer(call)) return first; /* such as data() */
  }
  return make_cell(tracer, mix_operands(tracer, call, 0));
}

static struct cell *trace_body(struct tracer *tracer, LLVMValueRef function);

static bool can_enter(const struct tracer *tracer, LLVMValueRef call) {
  VEC_EACH (caller, &tracer->callers)
    if (callee_function(*caller) == callee_function(call)) return false;
  return tracer->callers.count < PASS_HELPER_DEPTH && LLVMGetNumArgOperands(call) &&
         tracer->moment < PASS_MAX_ORIGINS;
}

static struct cell *trace_helper(struct tracer *tracer, LLVMValueRef call) {
  LLVMValueRef helper = callee_function(call);
  struct table locals = {0}, *outer = tracer->locals;
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call) && i < LLVMCountParams(helper); i++) {
    struct cell *cell = operand_cell(tracer, call, i);
    *table_at(&locals, ir_key(LLVMGetParam(helper, i))) = ir_key(cell);
  }
  if (!tracer->callers.count) tracer->helper_moment = ++tracer->moment;
  VEC_PUSH(&tracer->callers, call);
  tracer->locals = &locals;
  struct cell *result = trace_body(tracer, helper);
  tracer->locals = outer;
  tracer->callers.count--;
  table_free(&locals);
  return result;
}

static struct cell *trace_call(struct tracer *tracer, LLVMValueRef call) {
  enum callee_kind kind = callee_kind(tracer->unit, call);
  if (kind == CALLS_UNKNOWN && name_in(callee_name(call), "_ZN[RO]St* _ZNK[RO]St*"))
    kind = CALLS_CXX_STANDARD; /* such as an optional's operator* */
  if (kind == CALLS_TEST && can_enter(tracer, call)) return trace_helper(tracer, call);
  if (kind == CALLS_TEST)
    return make_cell(tracer, mix(tracer, make_origin(tracer, ORIGIN_DATA, call, NULL, 0),
                                 mix_operands(tracer, call, 0)));
  return callee_may_be_library(kind) ? trace_library_call(tracer, call)
                                     : trace_other_call(tracer, call, kind);
}

static void trace_store(struct tracer *tracer, LLVMValueRef store) {
  struct cell *value = operand_cell(tracer, store, 0), *address = operand_cell(tracer, store, 1);
  if (address->is_variable && LLVMIsAAllocaInst(LLVMGetOperand(store, 1)))
    address->content = value;
  else if (!address->is_writable && has_data(address) && address->origin->kind == ORIGIN_CALL &&
           value_bits(LLVMGetOperand(store, 0)) != 8) /* a byte may be a terminator */
    address->origin = make_origin(tracer, ORIGIN_FORCED, NULL,
                                  (const struct origin *[]){address->origin, value->origin}, 2);
  else if (!LLVMIsAConstantInt(LLVMGetOperand(store, 0)))
    add_to(tracer, address, value->origin);
}

/* Null if the instruction gives nothing of interest. */
static struct cell *trace_instruction(struct tracer *tracer, LLVMValueRef instruction) {
  if (value_is_call(instruction)) return trace_call(tracer, instruction);
  if (LLVMIsAStoreInst(instruction)) trace_store(tracer, instruction);
  if (LLVMIsAStoreInst(instruction) || LLVMIsAAllocaInst(instruction) ||
      LLVMIsATerminatorInst(instruction) || !LLVMGetNumOperands(instruction))
    return NULL;
  struct cell *first = operand_cell(tracer, instruction, 0);
  if (LLVMIsAGetElementPtrInst(instruction) || LLVMIsACastInst(instruction)) return first;
  if (LLVMIsALoadInst(instruction) && first->is_variable &&
      LLVMIsAAllocaInst(LLVMGetOperand(instruction, 0)))
    return first->content;
  if (LLVMIsALoadInst(instruction))
    return value_is_pointer(instruction) && has_data(first) ? first
                                                            : make_cell(tracer, first->origin);
  const struct origin *origin = mix_operands(tracer, instruction, 0);
  if (LLVMGetInstructionOpcode(instruction) == LLVMXor && value_bits(instruction) == 1)
    origin = make_origin(tracer, ORIGIN_NEGATION, NULL, &origin, 1);
  return make_cell(tracer, origin);
}

static void offer_comparison(struct tracer *tracer, LLVMValueRef instruction) {
  struct traced_comparison traced = {.callers = &tracer->callers,
                                     .helper_moment = tracer->helper_moment};
  if (!comparison_at(tracer->unit, tracer->names, instruction, &traced.found)) return;
  for (int i = 0; i < 2; i++) {
    traced.sides[i] = operand_cell(tracer, instruction, traced.found.sides[i].value)->origin;
    if (!traced.sides[i] || !traced.sides[i]->has_data) return;
  }
  tracer->visit(tracer->context, &traced);
}

/* Returns the cell of the function's result. */
static struct cell *trace_body(struct tracer *tracer, LLVMValueRef function) {
  values_t instructions = unit_instructions(tracer->unit, function);
  struct cell *result = NULL;
  VEC_EACH (instruction, &instructions) {
    offer_comparison(tracer, *instruction);
    struct cell *cell = trace_instruction(tracer, *instruction);
    if (cell) *table_at(tracer->locals, ir_key(*instruction)) = ir_key(cell);
    if (LLVMIsAReturnInst(*instruction) && LLVMGetNumOperands(*instruction))
      result = operand_cell(tracer, *instruction, 0);
  }
  VEC_FREE(&instructions);
  return result;
}

void provenance_trace(struct unit *unit, struct names *names, LLVMValueRef function,
                      void (*visit)(void *context, const struct traced_comparison *comparison),
                      void *context) {
  struct table locals = {0};
  struct tracer tracer = {unit, names, visit, context, .locals = &locals};
  trace_body(&tracer, function);
  VEC_EACH (block, &tracer.owned)
    free(*block);
  VEC_FREE(&tracer.owned);
  VEC_FREE(&tracer.callers);
  table_free(&tracer.globals);
  table_free(&locals);
}
