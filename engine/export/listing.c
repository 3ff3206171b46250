/* Turns each recorded call back into source. The record has the arguments as x86-64 passes them: a
 * large result's address comes first, a large record goes by address, and a small one in pieces. */
#include "engine/export/listing.h"

#include "engine/export/writer.h"
#include "support/hash.h"

enum { MAX_LINES = 2000 };

struct call {
  const struct step *step;
  const struct function *function;
  uint32_t taken;          /* arguments */
  uint64_t made;           /* the address of the result or of the object constructed; or 0 */
  const struct type *type; /* of what is there, or else of the result */
  const char *arguments, *expression;
};

static bool is_reference(const struct type *type) {
  return type->kind == TYPE_REFERENCE || type->kind == TYPE_TEMPORARY;
}

static uint64_t take(struct call *call) {
  const struct call_event *recorded = &call->step->call.event;
  uint32_t index = call->taken++;
  return index < recorded->argument_count ? recorded->arguments[index] : 0;
}

/* The object of this type at an address. */
static const char *spell_object(struct writer *writer, const struct type *type, uint64_t address,
                                const char *wish) {
  struct type pointer = {TYPE_POINTER, .target = type};
  if (type->name)
    pointer.name = writer_text(writer, "%s%s *", type->is_const ? "const " : "", type->name);
  const char *text = value_of_pointer(writer, &pointer, address, wish);
  if (!strchr(text, ' ')) return *text == '&' ? text + 1 : writer_text(writer, "*%s", text);
  return writer_text(writer, "*(%s)", text);
}

static const char *spell_in_registers(struct writer *writer, struct call *call,
                                      const struct member *parameter) {
  const struct type *type = parameter->type;
  uint64_t words[2] = {take(call)};
  if (type->size > sizeof *words) words[1] = take(call);
  const char *value = NULL;
  if (type->kind == TYPE_VIEW) value = value_of_holder(writer, type, (const uint8_t *)words);
  if (type->kind == TYPE_RECORD)
    value = value_of_record(writer, type, (const uint8_t *)words, parameter->name);
  return value ? value
               : writer_refuse(writer, "%s takes a type that cannot be written out",
                               call->function->name);
}

static const char *spell_argument(struct writer *writer, struct call *call,
                                  const struct member *parameter) {
  const struct type *type = parameter->type;
  if (type_is_number(type)) return value_of_number(writer, type, take(call));
  if (type->kind == TYPE_POINTER)
    return value_of_pointer(writer, type, take(call), parameter->name);
  if (!is_reference(type) && !type->in_memory) return spell_in_registers(writer, call, parameter);
  uint64_t address = take(call);
  bool is_new = !place_at(writer, address);
  const char *object =
      spell_object(writer, is_reference(type) ? type->target : type, address, parameter->name);
  struct place *place = place_at(writer, address);
  if (place && is_new && type->in_memory) place->is_given_up = true;
  return type->kind == TYPE_TEMPORARY ? writer_text(writer, "std::move(%s)", object) : object;
}

/* What follows the dots has no declared type. */
static const char *spell_extra(struct writer *writer, uint64_t value) {
  static const struct type number = {TYPE_INTEGER, "long", 8, .is_signed = true},
                           byte = {TYPE_INTEGER, "char", 1, .is_const = true, .is_signed = true},
                           text = {TYPE_POINTER, "const char *", 8, .target = &byte};
  return story_object_at(writer->subject.story, value)
             ? value_of_pointer(writer, &text, value, NULL)
             : value_of_number(writer, &number, value);
}

static void spell_call(struct writer *writer, struct call *call) {
  const struct function *function = call->function;
  const struct member *parameters = function->parameters.items;
  const char *callee = function->name;
  uint32_t recorded = call->step->call.event.argument_count;
  call->type = function->result;
  if (call->type->in_memory || function->kind == FUNCTION_CONSTRUCTOR) call->made = take(call);
  if (function->kind == FUNCTION_CONSTRUCTOR) {
    call->type = parameters->type->target;
    callee = call->type->name;
  } else if (function->kind == FUNCTION_METHOD) {
    const char *object = spell_object(writer, parameters->type->target, take(call), NULL);
    callee = *object == '*' ? writer_text(writer, "%s->%s", object + 1, callee)
                            : writer_text(writer, "%s.%s", object, callee);
  }
  struct bytes list = bytes_copy("", 0);
  for (size_t i = function->kind != FUNCTION_FREE; i < function->parameters.count; i++)
    bytes_printf(&list, "%s%s", list.size ? ", " : "",
                 spell_argument(writer, call, &parameters[i]));
  while (function->is_variadic && call->taken < recorded)
    bytes_printf(&list, ", %s", spell_extra(writer, take(call)));
  if (call->taken != recorded || !callee)
    writer_refuse(writer, "not all arguments of %s were recorded", function->name);
  call->arguments = writer_keep(writer, list.data);
  call->expression = writer_text(writer, "%s(%s)", callee ? callee : "", call->arguments);
}

static const char *declare_result(struct writer *writer, const struct call *call) {
  const struct type *type = call->type;
  const char *name = writer_name(writer, "result");
  const char *declarator = is_reference(type) ? writer_text(writer, "auto &&%s", name)
                           : type->kind == TYPE_OTHER && writer->subject.source->is_cxx
                               ? writer_text(writer, "auto %s", name)
                               : writer_declarator(writer, type, name);
  writer_line(writer, DEPTH_CALLS, "%s = %s;", declarator, call->expression);
  return name;
}

static void name_place(struct place *place) {
  if (place) place->is_named = true;
}

static void write_making(struct writer *writer, const struct call *call) {
  struct place *old = place_at(writer, call->made);
  if (old && old->address == call->made) old->is_given_up = true;
  const char *name = NULL;
  if (call->function->kind == FUNCTION_CONSTRUCTOR) {
    const struct object *object = story_object_at(writer->subject.story, call->made);
    name = writer_name(writer, object ? object->name : NULL);
    writer_line(writer, DEPTH_CALLS, *call->arguments ? "%s(%s);" : "%s%s;",
                writer_declarator(writer, call->type, name), call->arguments);
  } else {
    name = declare_result(writer, call);
  }
  name_place(place_add(writer, name, call->type, call->made));
}

static void write_returning(struct writer *writer, const struct call *call) {
  const struct type *type = call->type;
  uint64_t result = call->step->result;
  const struct object *object = story_object_at(writer->subject.story, result);
  bool is_new = object && object->made_by_library &&
                !(place_at(writer, result) && place_at(writer, result)->is_named &&
                  place_at(writer, result)->address == result);
  if (call->made) {
    write_making(writer, call);
  } else if (is_reference(type) && object) {
    name_place(place_add(writer, declare_result(writer, call), type->target, result));
  } else if (type->kind == TYPE_POINTER && is_new) {
    const char *name = declare_result(writer, call);
    check_value(writer, DEPTH_RESULTS, name, type, result);
    name_place(place_add_target(writer, name, type, result));
  } else if (writer->subject.faults ||
             !check_value(writer, DEPTH_CALLS, call->expression, type, result)) {
    writer_line(writer, DEPTH_CALLS, "%s;", call->expression);
  }
}

static const struct function *function_of(struct writer *writer, const struct step *step) {
  const struct symbol *symbol = step->call.target ? writer_symbol(writer, step->call.target) : NULL;
  uint32_t callee = symbol ? debug_callee_hash(symbol->linkage_name) : step->call.event.callee;
  return debug_function(writer->subject.debug, writer->subject.source, callee);
}

/* Destructors are left to the variables' scopes. */
static void write_step(struct writer *writer, const struct step *step) {
  struct story *story = writer->subject.story;
  struct call call = {step, .function = function_of(writer, step)};
  bool destroys = step->call.event.callee == debug_callee_hash("~") ||
                  (call.function && *call.function->name == '~');
  if (!destroys && !call.function) {
    writer_refuse(writer, "the test calls a function that has no debug information");
    return;
  }
  writer->step_start = writer->listing->count;
  story_wind(story, step->before);
  if (!destroys) {
    table_add(&writer->names, hash_text(call.function->name, 0));
    values_catch_up(writer);
    spell_call(writer, &call);
  }
  story_wind(story, step->after);
  if (!destroys && step->end == STEP_RETURNED) write_returning(writer, &call);
  if (!destroys && step->end != STEP_RETURNED)
    writer_line(writer, DEPTH_CALLS, step->end == STEP_UNWOUND ? "CHECK_THROWS(%s);" : "%s;",
                call.expression);
  check_places(writer, destroys || step->end != STEP_RETURNED);
}

static bool can_write(const struct subject *subject, const struct step *step) {
  return step->end == STEP_RETURNED ||
         (step->end == STEP_UNWOUND ? subject->source->is_cxx : subject->faults);
}

char *listing_write(const struct subject *subject, listing_t *listing) {
  struct writer writer = {*subject, .listing = listing};
  struct story *story = subject->story;
  size_t next = 0;
  for (size_t i = 0; i < story->steps.count && !writer.refusal; i++) {
    const struct step *step = &story->steps.items[i];
    if (!step->kept) continue;
    if (!can_write(subject, step)) break;
    write_step(&writer, step);
    next = i + 1;
    if (listing->count > MAX_LINES) writer_refuse(&writer, "the test would be too long to read");
  }
  if (next <= story->first) writer_refuse(&writer, "the call with the input does not return");
  writer.step_start = listing->count;
  story_wind(story,
             next < story->steps.count ? story->steps.items[next].before : story->changes.count);
  values_free_dead(&writer);
  writer_free(&writer);
  return writer.refusal;
}

void listing_free(listing_t *listing) {
  VEC_EACH (line, listing)
    free(line->text);
  VEC_FREE(listing);
}
