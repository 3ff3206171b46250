#include "engine/execute/lift.h"

#include "engine/debuginfo/abi_x86_64.h"
#include "engine/execute/sanitizer_output.h"

#include <string.h>

static struct call_result result_of(uint32_t kind, uint64_t value, size_t after) {
  enum call_end end = kind == RESULT_UNWOUND ? CALL_UNWOUND
                      : kind                 ? CALL_RETURNED
                                             : CALL_UNFINISHED;
  enum result_sign sign = kind == RESULT_ZERO       ? SIGN_ZERO
                          : kind == RESULT_POSITIVE ? SIGN_POSITIVE
                          : kind == RESULT_NEGATIVE ? SIGN_NEGATIVE
                                                    : SIGN_NONE;
  return (struct call_result){end, sign, value, after};
}

static struct call *add_call(struct lifted_run *lifted, const struct call_event *event) {
  struct program *program = &lifted->program;
  struct call call = {
      .site = event->site, .callee = event->callee, .before = program->memory.moment};
  for (uint32_t i = 0; i < event->argument_count && i < CALLS_MAX_ARGUMENTS; i++)
    VEC_PUSH(&call.arguments, (struct value){.words = {event->arguments[i]}});
  VEC_PUSH(&program->calls, call);
  VEC_PUSH(&lifted->observation.results, result_of(event->result_kind, event->result, call.before));
  return &program->calls.items[program->calls.count - 1];
}

/* The result of the call that has started and not yet ended, or null. */
static struct call_result *pending_result(const struct lifted_run *lifted) {
  size_t count = lifted->observation.results.count;
  struct call_result *last = count ? &lifted->observation.results.items[count - 1] : NULL;
  return last && last->end == CALL_UNFINISHED ? last : NULL;
}

static void read_object(struct lifted_run *lifted, struct call_record record,
                        const uint8_t *payload) {
  struct memory *memory = &lifted->program.memory;
  struct traced_object traced;
  if (record.size < sizeof traced) return;
  memcpy(&traced, payload, sizeof traced);
  traced.name[sizeof traced.name - 1] = 0;
  uint64_t size = record.size - sizeof traced;
  enum storage storage = traced.storage == TRACED_ON_HEAP    ? STORAGE_HEAP
                         : traced.storage == TRACED_ON_STACK ? STORAGE_STACK
                                                             : STORAGE_GLOBAL;
  struct object *object = memory_object_at(memory, record.address);
  if (!object || object->address != record.address || object->size != size)
    object = memory_add_object(memory, (struct object){record.address, size, storage, traced.name,
                                                       .made_by_library = pending_result(lifted),
                                                       .made_by = lifted->program.calls.count - 1});
  memory_change(memory, object, payload + sizeof traced);
}

static void read_death(struct lifted_run *lifted, uint64_t address) {
  struct object *object = memory_object_at(&lifted->program.memory, address);
  if (!object) return;
  object->freed_by_library = pending_result(lifted) && object->storage == STORAGE_HEAP;
  memory_change(&lifted->program.memory, object, NULL);
}

static void read_call(struct lifted_run *lifted, struct call_record record,
                      const uint8_t *payload) {
  struct traced_call traced;
  if (record.size != sizeof traced) return;
  memcpy(&traced, payload, sizeof traced);
  struct call *call = add_call(lifted, &traced.event);
  call->caller = record.address;
  call->pointer = traced.target;
}

static void read_frames(struct call *call, struct call_record record, const uint8_t *payload) {
  struct traced_frame traced;
  for (size_t at = 0; at + sizeof traced <= record.size; at += sizeof traced) {
    memcpy(&traced, payload + at, sizeof traced);
    VEC_PUSH(&call->frames, (struct test_frame){traced.address, traced.serial, traced.is_case});
  }
}

static const struct type *type_of_word(uint64_t kind) {
  static const struct type nothing = {TYPE_VOID, .name = "void"};
  static const struct {
    enum word_kind kind;
    struct type type;
  } types[] = {{WORD_INT, {TYPE_INTEGER, "int", 4, .is_signed = true}},
               {WORD_LONG, {TYPE_INTEGER, "long", 8, .is_signed = true}},
               {WORD_FLOAT, {TYPE_FLOATING, "float", .size = 4}},
               {WORD_DOUBLE, {TYPE_FLOATING, "double", .size = 8}},
               {WORD_POINTER, {TYPE_POINTER, "void *", 8, .target = &nothing}}};
  for (size_t i = 0; i < COUNT_OF(types); i++)
    if (types[i].kind == kind) return &types[i].type;
  return NULL;
}

static void read_words(struct call *call, struct call_record record, const uint8_t *payload) {
  struct traced_word traced;
  for (size_t at = 0; at + sizeof traced <= record.size; at += sizeof traced) {
    memcpy(&traced, payload + at, sizeof traced);
    VEC_PUSH(&call->words,
             (struct value){.type = type_of_word(traced.kind), .words = {traced.bits}});
  }
}

static void read_return(struct lifted_run *lifted, struct call_record record,
                        const uint8_t *payload) {
  struct call_result *result = pending_result(lifted);
  uint32_t kind = 0;
  if (!result || record.size != sizeof kind) return;
  memcpy(&kind, payload, sizeof kind);
  *result = result_of(kind, record.address, lifted->program.memory.moment);
}

static void read_record(struct lifted_run *lifted, struct call_record record,
                        const uint8_t *payload) {
  struct program *program = &lifted->program;
  switch (record.kind) {
  case TRACED_MODULE:
  case TRACED_STREAM:
    VEC_PUSH(record.kind == TRACED_MODULE ? &program->memory.modules : &program->memory.streams,
             (struct named_address){xmemdup(payload, record.size), record.address});
    break;
  case TRACED_OBJECT:
    read_object(lifted, record, payload);
    break;
  case TRACED_GONE:
    read_death(lifted, record.address);
    break;
  case TRACED_INPUT: /* the library may open the input itself, in the middle of a call */
    program->input_call = program->calls.count - (pending_result(lifted) != NULL);
    break;
  case TRACED_CALL:
    read_call(lifted, record, payload);
    break;
  case TRACED_FRAMES:
  case TRACED_WORDS:
    if (program->calls.count)
      (record.kind == TRACED_FRAMES ? read_frames : read_words)(
          &program->calls.items[program->calls.count - 1], record, payload);
    break;
  case TRACED_RETURN:
    read_return(lifted, record, payload);
    break;
  default:
    break;
  }
}

static void read_call_trace(struct lifted_run *lifted, const struct bytes *log) {
  struct program *program = &lifted->program;
  struct call_record record;
  program->input_call = SIZE_MAX;
  for (size_t at = 0; at + sizeof record <= log->size; at += record.size) {
    memcpy(&record, log->data + at, sizeof record);
    at += sizeof record;
    if (record.size > log->size - at) break;
    read_record(lifted, record, log->data + at);
  }
  program->call_count = program->calls.count;
  if (program->input_call > program->call_count) program->input_call = program->call_count;
}

struct lifted_run lift_run(const struct run *run) {
  const struct call_summary *summary = &run->calls;
  struct lifted_run lifted = {{.call_count = summary->count,
                               .ends_with_index = summary->constant_index,
                               .ends_with_null = summary->passes_null},
                              {.ended_in_call = summary->in_call,
                               .went_wrong = summary->went_wrong,
                               .breach = summary->breach,
                               .reports = sanitizer_output_parse(run->sanitizer_output),
                               .errors = xstrdup(run->errors)}};
  for (uint32_t i = 0; i < summary->holder_count && i < CALLS_MAX_HOLDERS; i++)
    VEC_PUSH(&lifted.observation.input_addresses, summary->holders[i]);
  for (uint32_t i = 0; !run->call_trace && i < run->event_count; i++)
    add_call(&lifted, &run->events[i]);
  if (run->call_trace) read_call_trace(&lifted, run->call_trace);
  return lifted;
}

/* Hands out the words of an untyped call in order, and zeros once they have run out. */
struct word_reader {
  const struct value *words;
  size_t count, taken;
};

static struct value take_value(struct word_reader *reader) {
  size_t index = reader->taken++;
  return index < reader->count ? reader->words[index] : (struct value){0};
}

static uint64_t take_word(struct word_reader *reader) { return take_value(reader).words[0]; }

/* A float that is alone in its word of a struct has been widened, like any other. */
static uint64_t take_word_of_struct(struct word_reader *reader) {
  struct value word = take_value(reader);
  if (word.type != type_of_word(WORD_FLOAT)) return word.words[0];
  double wide = 0;
  uint32_t bits = 0;
  memcpy(&wide, word.words, sizeof wide);
  memcpy(&bits, &(float){(float)wide}, sizeof bits);
  return bits;
}

static struct value take_argument(struct word_reader *reader, const struct memory *memory,
                                  const struct type *type) {
  if (!type) return take_value(reader);
  if (type_is_number(type)) return value_of_number(type, take_word(reader));
  if (type->kind == TYPE_POINTER || type_is_reference(type) || type->in_memory)
    return value_of_address(memory, type, take_word(reader));
  struct value value = {.kind = VALUE_STRUCT, .type = type};
  for (unsigned i = 0; i < abi_word_count(type->size); i++)
    value.words[i] = take_word_of_struct(reader);
  return value;
}

void lift_call_types(struct program *program, struct call *call, const struct function *function) {
  struct call untyped = *call;
  struct word_reader reader =
      call->words.count
          ? (struct word_reader){call->words.items, .count = call->words.count}
          : (struct word_reader){call->arguments.items, .count = call->arguments.count};
  bool constructs = function->kind == FUNCTION_CONSTRUCTOR;
  memory_seek(&program->memory, call->before);
  memset(&call->arguments, 0, sizeof call->arguments);
  call->function = function;
  if (function->result->in_memory || constructs) call->result_address = take_word(&reader);
  for (size_t i = constructs; i < function->parameters.count; i++)
    VEC_PUSH(&call->arguments,
             take_argument(&reader, &program->memory, function->parameters.items[i].type));
  call->is_incomplete =
      reader.taken > reader.count || (reader.taken < reader.count && !function->is_variadic);
  while (reader.taken < reader.count)
    VEC_PUSH(&call->arguments,
             take_argument(&reader, &program->memory, reader.words[reader.taken].type));
  VEC_FREE(&untyped.arguments);
}

void lift_types(struct program *program, struct debuginfo *debuginfo, const struct source *caller,
                struct symbolizer *symbolizer) {
  VEC_EACH (call, &program->calls) {
    const struct symbol *symbol =
        call->pointer ? symbolizer_function_at(symbolizer, &program->memory.modules, call->pointer)
                      : NULL;
    uint32_t callee = symbol ? debuginfo_callee_hash(symbol->linkage_name) : call->callee;
    const struct function *function = debuginfo_function(debuginfo, caller, callee);
    if (function) lift_call_types(program, call, function);
  }
}

void lifted_run_free(struct lifted_run *lifted) {
  program_free(&lifted->program);
  observation_free(&lifted->observation);
}
