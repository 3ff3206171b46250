#include "engine/export/recorded/values/values.h"

#include "engine/export/recorded/checks.h"
#include "engine/export/recorded/literals.h"
#include "engine/export/recorded/paths.h"
#include "engine/export/recorded/reach.h"
#include "engine/export/recorded/source/habits.h"
#include "engine/export/recorded/streams.h"
#include "engine/export/recorded/values/expressions.h"
#include "support/tuning.h"

#include <string.h>

/* A pointer to the object of this type that a value refers to. */
static const char *address_of_object(struct printer *printer, struct value value,
                                     const struct type *type, const char *wish) {
  struct type pointer = {TYPE_POINTER, .target = type};
  if (type->name)
    pointer.name =
        writer_text(printer->writer, "%s%s *", type->is_const ? "const " : "", type->name);
  value.type = &pointer;
  return expression_of(printer, value, wish);
}

static const char *object_at(struct writer *writer, const char *address) {
  if (strchr(address, ' ')) return writer_text(writer, "*(%s)", address);
  return *address == '&' ? address + 1 : writer_text(writer, "*%s", address);
}

/* `address` receives a pointer to what the function gets, if that is not a copy. */
static const char *spell_argument(struct printer *printer, size_t index, const char **address) {
  struct writer *writer = printer->writer;
  const struct call *call = recording_call(writer->recording, printer->call);
  struct value value = call->arguments.items[index];
  const struct type *type = value.type;
  const char *name = parameter_name(call, index), *text = NULL;
  if (!type || (!type_is_reference(type) && !type->in_memory)) {
    bool is_known = value.object && lvalue_at(printer, value.words[0]);
    text = stream_of_argument(writer, printer->call, index);
    if (!text && !is_known) text = literal_of_text_argument(writer, call, index);
    if (!text) text = writer_keep(writer, habits_constant(writer->recording, printer->call, index));
    if (!text) text = expression_of(printer, value, name);
    if (text && type && type->size == sizeof(long) && type->kind == TYPE_INTEGER &&
        index >= call->function->parameters.count && value.words[0] + INT32_MAX < UINT32_MAX)
      text = writer_text(writer, "(long)%s", text);
    if (text && !strpbrk(text, "\"( ")) *address = text;
    return text ? text : writer_refuse(writer, REFUSAL_PARAMETER_TYPE, call->function->name);
  }
  bool is_new = !lvalue_at(printer, value.words[0]);
  text = address_of_object(printer, value, type_is_reference(type) ? type->target : type, name);
  if (!strpbrk(text, "( ")) *address = text;
  struct lvalue *lvalue = lvalue_at(printer, value.words[0]);
  if (lvalue && is_new && type->in_memory) lvalue->is_copied = true;
  text = object_at(writer, text);
  return type->kind == TYPE_TEMPORARY ? writer_text(writer, "std::move(%s)", text) : text;
}

/* "parse", "parser->feed", or the class's name for a constructor; null if that has none. */
static const char *spell_callee(struct printer *printer, const char **address) {
  const struct call *call = recording_call(printer->writer->recording, printer->call);
  const struct function *function = call->function;
  if (function->kind == FUNCTION_CONSTRUCTOR) return function->parameters.items->type->target->name;
  if (function->kind == FUNCTION_FREE) return function->name;
  struct value self = call->arguments.items[0];
  const char *pointer = address_of_object(printer, self, self.type->target, NULL);
  if (!strpbrk(pointer, "( ")) *address = pointer;
  const char *object = object_at(printer->writer, pointer);
  return writer_text(printer->writer, *object == '*' ? "%s->%s" : "%s.%s",
                     object + (*object == '*'), function->name);
}

static const char *spell_arguments(struct printer *printer, const char **addresses) {
  const struct call *call = recording_call(printer->writer->recording, printer->call);
  struct bytes list = bytes_copy("", 0);
  size_t first = call->function->kind == FUNCTION_METHOD;
  size_t written = habits_argument_count(printer->writer->recording, printer->call);
  for (size_t i = first; i < call->arguments.count && i - first < written; i++)
    bytes_printf(&list, "%s%s", list.size ? ", " : "", spell_argument(printer, i, &addresses[i]));
  return writer_keep(printer->writer, list.data);
}

/* Whether a later call of the draft gets this address, and if so as which parameter. */
static bool is_passed_later(const struct printer *printer, uint64_t address, const char **name) {
  const struct writer *writer = printer->writer;
  for (size_t i = printer->call + 1; address && i <= writer->selection->last; i++) {
    const struct call *call = recording_call(writer->recording, i);
    for (size_t at = 0; writer->selection->calls[i].use && at < call->arguments.count; at++) {
      if (call->arguments.items[at].words[0] != address || !call->function) continue;
      *name = parameter_name(call, at);
      return true;
    }
  }
  return false;
}

static const char *name_result(struct printer *printer, const struct type *type, uint64_t address) {
  struct writer *writer = printer->writer;
  const struct type *target = type->target ? type->target : type;
  const struct object *object = memory_object_at(writer->memory, address);
  const char *parameter = NULL;
  is_passed_later(printer, address, &parameter);
  writer_reserve_type(writer, target->name);
  bool is_text = type_is_byte(target) || target->kind == TYPE_STRING;
  return writer_name(
      writer, writer_keep(writer, habits_result_name(writer->recording, printer->call)),
      object && object->storage == STORAGE_STACK ? object->name : NULL, parameter,
      is_text                 ? "text"
      : target->standard_name ? "result"
                              : writer_last_word(writer, target->name),
      writer_last_word(writer, recording_call(writer->recording, printer->call)->function->name));
}

static void add_object(struct printer *printer, const char *name, const struct type *type,
                       uint64_t address) {
  struct lvalue *old = lvalue_at(printer, address);
  if (old && old->address == address) old->is_copied = true;
  struct lvalue *lvalue = lvalue_add(printer, name, type, address);
  if (lvalue) lvalue_sync(lvalue);
}

static void write_construction(struct printer *printer, const char *arguments) {
  struct writer *writer = printer->writer;
  const struct call *call = recording_call(writer->recording, printer->call);
  const struct type *type = call->function->parameters.items->type->target;
  const char *name = name_result(printer, type, call->result_address);
  const char *declarator = writer_declarator(writer, type->name, name);
  draft_declare(writer->draft,
                *arguments ? writer_text(writer, "%s(%s)", declarator, arguments) : declarator,
                name, NULL);
  add_object(printer, name, type, call->result_address);
  check_result(writer, printer->call, name);
}

static void write_result(struct printer *printer, const char *code) {
  struct writer *writer = printer->writer;
  const struct call *call = recording_call(writer->recording, printer->call);
  const struct type *type = call->function->result;
  bool is_indirect = type->kind == TYPE_POINTER || type_is_reference(type);
  uint64_t address =
      is_indirect ? writer->recording->results[printer->call].value : call->result_address;
  const char *unused = NULL;
  const struct lvalue *known = lvalue_at(printer, address);
  bool is_wanted = call->result_address || (is_passed_later(printer, address, &unused) &&
                                            !(known && known->address == address));
  if (!is_wanted && !check_needs_variable(writer, printer->call)) {
    check_call(writer, printer->call, code);
    return;
  }
  const char *name = name_result(printer, type, address);
  const char *spelling = type_is_reference(type) ? "auto &&"
                         : type->standard_name   ? "auto"
                                                 : type->name;
  draft_declare(writer->draft, writer_declarator(writer, spelling, name), name, code);
  if (type->kind == TYPE_POINTER)
    lvalue_add_target(printer, name, type->target, address);
  else
    add_object(printer, name, is_indirect ? type->target : type, address);
  check_result(writer, printer->call, name);
}

/* The test has changed a field of an object that the library made. */
static void follow_change(struct printer *printer, const struct memory_change *change) {
  struct writer *writer = printer->writer;
  const struct object *object = change->object;
  if (!change->from || !object->bytes || !object_is_library_block(object) ||
      !table_get(&writer->selection->objects, (uintptr_t)object) ||
      lvalue_at(printer, object->address))
    return;
  struct field_path path = path_to_address(writer, object->address);
  struct lvalue *lvalue =
      path.code ? lvalue_add_target(printer, path.code, path.type, object->address) : NULL;
  if (!lvalue) return;
  memcpy(lvalue->held, change->from, lvalue->type->size);
  assign_changes(printer, lvalue, object->bytes);
  lvalue->is_copied = true; /* the path may lead elsewhere after the next call */
}

static void write_test_changes(struct printer *printer, size_t since) {
  struct writer *writer = printer->writer;
  const struct recording *recording = writer->recording;
  writer_begin_step(writer, CALL_NEEDED);
  /* The lvalues that are added meanwhile are up to date. */
  for (size_t i = 0, count = printer->lvalues.count; i < count; i++) {
    struct lvalue *lvalue = printer->lvalues.items[i];
    if (!lvalue->is_copied && lvalue_bytes(lvalue) &&
        table_get(&writer->selection->objects, (uintptr_t)lvalue->object))
      assign_changes(printer, lvalue, lvalue_bytes(lvalue));
  }
  for (size_t call = since + 1; call <= printer->call; call++)
    for (size_t i = recording->results[call - 1].after; i < recording_call(recording, call)->before;
         i++)
      follow_change(printer, &writer->memory->changes.items[i]);
}

/* A pointer that the call has put in a variable of the test's. */
static void follow_outputs(struct printer *printer, const char *const *addresses) {
  const struct call *call = recording_call(printer->writer->recording, printer->call);
  for (size_t i = 0; i < call->arguments.count; i++) {
    const struct lvalue *output = lvalue_at(printer, call->arguments.items[i].words[0]);
    if (!addresses[i] || *addresses[i] != '&' || !output || output->type->kind != TYPE_POINTER)
      continue;
    uint64_t address = number_in_memory(output->type, lvalue_bytes(output)).words[0];
    if (!lvalue_at(printer, address))
      lvalue_add_target(printer, output->text, output->type->target, address);
  }
}

static void absorb_call(struct printer *printer) {
  VEC_EACH (lvalue, &printer->lvalues)
    lvalue_absorb(printer, *lvalue, printer->call);
}

static void write_call(struct printer *printer, size_t previous) {
  struct writer *writer = printer->writer;
  const struct call *call = recording_call(writer->recording, printer->call);
  const struct call_result *result = &writer->recording->results[printer->call];
  enum call_use use = writer->selection->calls[printer->call].use;
  const char **addresses = writer_keep(writer, xcalloc(call->arguments.count + 1, sizeof(char *)));
  memory_seek(writer->memory, call->before);
  printer->largest_size = 0;
  VEC_EACH (argument, &call->arguments)
    if (argument->kind == VALUE_NUMBER) note_size(printer, argument->words[0]);
  write_test_changes(printer, previous);
  writer_begin_step(writer, use);
  const char *callee = spell_callee(printer, addresses);
  const char *arguments = spell_arguments(printer, addresses);
  const char *code = writer_text(writer, "%s(%s)", callee ? callee : "", arguments);
  if (!callee) writer_refuse(writer, REFUSAL_MISSING_ARGUMENTS, call->function->name);
  memory_seek(writer->memory, result->after);
  absorb_call(printer);
  writer_begin_step(writer, use);
  if (result->end != CALL_RETURNED)
    check_call(writer, printer->call, code);
  else if (call->function->kind == FUNCTION_CONSTRUCTOR)
    write_construction(printer, arguments);
  else
    write_result(printer, code);
  follow_outputs(printer, addresses);
  check_arguments(writer, printer->call, addresses);
}

/* In C, a call that unwound left by longjmp, to a place that only the test's source has. */
static bool can_write(struct writer *writer, size_t index) {
  const struct call *call = recording_call(writer->recording, index);
  if (!call->function)
    writer_refuse(writer, REFUSAL_NO_DEBUG_INFORMATION, NULL);
  else if (call->is_incomplete)
    writer_refuse(writer, REFUSAL_MISSING_ARGUMENTS, call->function->name);
  else if (writer->recording->results[index].end == CALL_UNWOUND && !writer->draft->is_cxx)
    writer_refuse(writer, REFUSAL_CALL_DOES_NOT_RETURN, NULL);
  else
    writer_reserve(writer, call->function->name);
  return !writer->refusal.reason;
}

void values_write(struct writer *writer) {
  const struct selection *selection = writer->selection;
  struct printer printer = {.writer = writer};
  if (writer->recording->request->breaks_property)
    writer_refuse(writer, REFUSAL_RELATION_NOT_FOUND, NULL);
  for (size_t i = 0; i <= selection->last; i++)
    if (selection->calls[i].use && !can_write(writer, i)) return;
  size_t previous = SIZE_MAX;
  for (; printer.call <= selection->last && !writer->refusal.reason; printer.call++) {
    if (!selection->calls[printer.call].use) {
      absorb_call(&printer);
      continue;
    }
    write_call(&printer, previous == SIZE_MAX ? printer.call : previous);
    previous = printer.call;
    if (printer.call < selection->subject && writer->draft->lines.count > EXPORT_MAX_DRAFT_LINES)
      writer_refuse(writer, REFUSAL_TOO_LONG, NULL);
  }
  VEC_FREE(&printer.lvalues);
}
