/* Only what a caller is meant to see is checked: results, outputs, and what draft/interface.h
 * allows of the library's objects. A union is never read, since nothing says which member is in
 * use. */
#include "engine/export/recorded/checks.h"

#include "engine/export/recorded/literals.h"
#include "engine/export/recorded/reach.h"
#include "engine/export/recorded/releases.h"
#include "engine/export/recorded/streams.h"
#include "roles/names.h"
#include "support/text.h"
#include "support/tuning.h"

#include <math.h>
#include <string.h>

enum { MAX_DEPTH = 3 };
#define PLAUSIBLE_MAGNITUDE 1e30

/* An expression, and when it may be evaluated. */
struct part {
  const char *code, *guard;
  const struct type *type;
  unsigned depth;
};

/* Where a relation breaks, any result may be the wrong one, so none is checked. */
static bool is_subject(const struct writer *writer, size_t index) {
  return index == writer->selection->subject && !writer->recording->request->breaks_property;
}

static const struct type *result_type(const struct call *call) {
  const struct function *function = call->function;
  return function->kind == FUNCTION_CONSTRUCTOR ? function->parameters.items->type->target
                                                : function->result;
}

static bool is_object(const struct type *type) {
  return type->kind == TYPE_RECORD || (type->kind == TYPE_OTHER && !type->standard_name);
}

static bool is_character(const struct type *type) {
  return type_is_byte(type) && type->name && strcmp(type->name, "char") == 0;
}

static bool is_standard(const struct type *type, const char *names) {
  return type->standard_name && name_in(type->standard_name, names);
}

/* Whether a draft's line can check a value of this type as a whole. */
static bool is_whole(const struct type *type) {
  return type_is_number(type) || type->kind == TYPE_POINTER || type_is_container(type) ||
         (is_standard(type, "vector") && type->element &&
          (type_is_number(type->element) || type->element->kind == TYPE_STRING));
}

static struct draft_line *add_line(struct writer *writer, enum line_kind kind, struct part part) {
  struct draft_line *line = draft_add(writer->draft, kind, "%s", part.code);
  if (part.guard) line->guard = xstrdup(part.guard);
  line->is_truth = part.type && part.type->kind == TYPE_INTEGER && part.type->name &&
                   part_in(part.type->name, strlen(part.type->name), "*bool *boolean *bool_t");
  line->is_int = part.type && strcmp(text_or(part.type->name, ""), "int") == 0;
  if (part.type && part.type->kind == TYPE_ENUM) {
    VEC_EACH (enumerator, part.type->members)
      draft_line_add_label(line, enumerator->name, (int64_t)enumerator->offset);
    if (part.type->name && !strchr(part.type->name, '('))
      line->enum_type = xstrdup(part.type->name);
  }
  return line;
}

static struct draft_line *observe(struct writer *writer, struct part part) {
  const struct draft *draft = writer->draft;
  for (size_t i = draft->subject_line; i < draft->lines.count; i++)
    if (draft->lines.items[i].code && strcmp(draft->lines.items[i].code, part.code) == 0)
      return NULL;
  return add_line(writer, LINE_OBSERVATION, part);
}

static const char *pointee_of(struct writer *writer, const char *address) {
  return *address == '&' ? address + 1 : writer_text(writer, "*%s", address);
}

static const char *address_of(struct writer *writer, const char *object) {
  return *object == '*' ? object + 1 : writer_text(writer, "&%s", object);
}

static struct part member_of(struct writer *writer, struct part whole, const char *name,
                             const struct type *type) {
  const char *code = !name                ? whole.code
                     : *whole.code == '*' ? writer_text(writer, "%s->%s", whole.code + 1, name)
                                          : writer_text(writer, "%s.%s", whole.code, name);
  return (struct part){code, whole.guard, type, whole.depth + (name != NULL)};
}

static struct part guarded(struct writer *writer, struct part part, const char *condition) {
  part.guard = part.guard ? writer_text(writer, "%s && %s", part.guard, condition) : condition;
  return part;
}

static bool show(struct writer *writer, const struct type *type, const char *address) {
  return type->name &&
         interface_show(writer->recording->interface, writer->draft, type->name, address);
}

static void observe_value(struct writer *writer, struct part part);

static void observe_standard(struct writer *writer, struct part part) {
  const struct type *type = part.type, *element = type->element;
  const char *contents = writer_text(writer, *part.code == '*' ? "*(%s)" : "*%s", part.code);
  struct part inner = {contents, part.guard, element, part.depth + 1};
  if (is_standard(type, "optional unique_ptr shared_ptr")) {
    const char *test = is_standard(type, "optional")
                           ? member_of(writer, part, "has_value()", NULL).code
                           : writer_text(writer, "%s != nullptr", part.code);
    struct draft_line *line = observe(writer, (struct part){test, .guard = part.guard});
    if (line) line->is_vital = true;
    if (element) observe_value(writer, guarded(writer, inner, test));
  } else if (is_standard(type, "pair")) {
    observe(writer, member_of(writer, part, "first", NULL));
    observe(writer, member_of(writer, part, "second", NULL));
  } else if (is_standard(type, "variant")) {
    observe(writer, member_of(writer, part, "index()", NULL));
  } else if (is_standard(type, "vector deque list array *map *set")) {
    observe(writer, member_of(writer, part, "size()", NULL));
    const char *filled = writer_text(writer, "!%s", member_of(writer, part, "empty()", NULL).code);
    const char *first = is_standard(type, "list") ? "front()" : "at(0)"; /* which cannot crash */
    if (element && !is_standard(type, "*map *set"))
      observe_value(writer, guarded(writer, member_of(writer, part, first, element), filled));
  }
}

static bool has_hidden_parts(const struct type *type) {
  VEC_EACH (member, type->parts)
    if (member->is_hidden) return true;
  return false;
}

/* Of a value that a call has returned, whose fields are all meant for the caller. */
static void observe_value(struct writer *writer, struct part part) {
  const struct type *type = part.type;
  if (part.depth > MAX_DEPTH) return;
  if (is_whole(type)) {
    if (type->kind != TYPE_POINTER || is_character(type->target)) observe(writer, part);
  } else if (type->standard_name) {
    observe_standard(writer, part);
  } else if (type->kind == TYPE_ARRAY && is_character(type->target)) {
    observe(writer, part);
  } else if (is_object(type)) {
    size_t first = writer->draft->lines.count;
    bool is_shown = (!part.depth || type->kind != TYPE_RECORD || has_hidden_parts(type)) &&
                    show(writer, type, address_of(writer, part.code));
    for (size_t i = first; part.guard && i < writer->draft->lines.count; i++) {
      struct draft_line *line = &writer->draft->lines.items[i];
      char *own = line->guard;
      line->guard = own ? xformat("%s && %s", part.guard, own) : xstrdup(part.guard);
      free(own);
    }
    if (is_shown || type->kind != TYPE_RECORD || type->is_union) return;
    VEC_EACH (member, type->members)
      observe_value(writer, member_of(writer, part, member->name, member->type));
  }
}

bool check_needs_variable(struct writer *writer, size_t index) {
  const struct call *call = recording_call(writer->recording, index);
  const struct call_result *result = &writer->recording->results[index];
  const struct type *type = result_type(call);
  if (result->end != CALL_RETURNED || type->kind == TYPE_VOID) return false;
  if (type_is_reference(type)) return is_subject(writer, index) && !is_whole(type->target);
  if (type->kind != TYPE_POINTER) return is_subject(writer, index) && !is_whole(type);
  memory_seek(writer->memory, result->after);
  const struct object *object = memory_object_at(writer->memory, result->value);
  if (object && is_subject(writer, index) && is_object(type->target)) return true;
  if (!object_is_library_block(object) || object->made_by != index) return false;
  VEC_EACH (argument, &call->arguments)
    if (reach_leads_to(writer->memory, argument->words[0], object)) return false;
  return true;
}

/* A `char *` that is no terminated text must not be read as one. */
static const char *checkable(struct writer *writer, const char *code, const struct type *type,
                             uint64_t value) {
  bool is_unsafe = type->kind == TYPE_POINTER && type_is_byte(type->target) &&
                   memory_object_at(writer->memory, value) &&
                   !text_in_memory(writer->memory, value);
  return is_unsafe ? writer_text(writer, "%s != NULL", code) : code;
}

void check_call(struct writer *writer, size_t index, const char *code) {
  const struct call_result *result = &writer->recording->results[index];
  const struct type *type = result_type(recording_call(writer->recording, index));
  memory_seek(writer->memory, result->after);
  if (is_subject(writer, index)) writer->draft->subject_line = writer->draft->lines.count;
  if (type_is_reference(type)) type = type->target;
  if (result->end == CALL_UNWOUND)
    draft_add(writer->draft, LINE_THROWS, "%s", code);
  else if (!is_whole(type) || writer->recording->request->breaks_property)
    draft_add(writer->draft, LINE_CODE, "%s;", code);
  else
    add_line(writer, LINE_RESULT,
             (struct part){checkable(writer, code, type, result->value), .type = type});
}

/* For a variable that a call has pointed to this address. */
static void check_pointer(struct writer *writer, size_t index, const char *name,
                          const struct type *type, uint64_t address) {
  const struct object *object = memory_object_at(writer->memory, address);
  bool is_looked_into = is_subject(writer, index) && address && is_object(type->target);
  if (index >= writer->recording->program->input_call &&
      !writer->recording->request->breaks_property)
    add_line(writer, LINE_OBSERVATION,
             (struct part){.code = checkable(writer, name, type, address)})
        ->is_vital = address && !type_is_byte(type->target);
  if (is_looked_into) show(writer, type->target, name);
  if (object_is_library_block(object))
    releases_hold(writer, (struct holding){name, name, type->target, object, .start = address});
}

void check_result(struct writer *writer, size_t index, const char *name) {
  const struct call_result *result = &writer->recording->results[index];
  const struct type *type = result_type(recording_call(writer->recording, index));
  memory_seek(writer->memory, result->after);
  if (is_subject(writer, index)) writer->draft->subject_line = writer->draft->lines.count - 1;
  if (result->end != CALL_RETURNED) return;
  if (type_is_reference(type)) type = type->target;
  if (type->kind == TYPE_POINTER)
    check_pointer(writer, index, name, type, result->value);
  else if (is_subject(writer, index))
    observe_value(writer, (struct part){name, .type = type});
}

/* ---- What a call writes through its arguments ---- */

/* Some of the test's memory, before and after a call. */
struct output {
  struct part part;
  const uint8_t *old, *bytes;
  size_t room;
};

/* `old` is null unless the call changed the object at this address. */
static struct output output_at(struct writer *writer, size_t index, struct part part,
                               uint64_t address) {
  const struct object *object = memory_object_at(writer->memory, address);
  struct output output = {.part = part};
  for (size_t i = recording_call(writer->recording, index)->before;
       object && i < writer->recording->results[index].after; i++) {
    const struct memory_change *change = &writer->memory->changes.items[i];
    uint64_t offset = address - object->address;
    if (change->object == object && change->from && part.type->size <= object->size - offset)
      output = (struct output){part, change->from + offset, object->bytes + offset,
                               object->size - offset};
  }
  return output;
}

static void observe_bytes(struct writer *writer, struct output output, const char *address,
                          const struct type *element) {
  size_t size = output.room, length = strnlen((const char *)output.bytes, output.room);
  while (size && output.bytes[size - 1] == output.old[size - 1])
    size--;
  if (!size || size > EXPORT_MAX_ASSERTED_BYTES) return;
  /* What follows a text in the same place may have been scratch space. */
  bool is_text = length < output.room && (is_character(element) || length + 1 >= size);
  for (size_t i = 0; is_text && !is_character(element) && i < length; i++)
    is_text = output.bytes[i] >= '\t';
  struct part part = {is_text && !is_character(element)
                          ? writer_text(writer, "(const char *)%s", address)
                          : address,
                      .guard = output.part.guard};
  struct draft_line *line = observe(writer, part);
  if (line && !is_text) line->size = xformat("%zu", size);
}

static void observe_output(struct writer *writer, size_t index, struct output output, bool is_all);

/* What the call wrote to the test's own memory, by way of a pointer. */
static void observe_target(struct writer *writer, size_t index, const char *code,
                           const struct type *type, uint64_t address, unsigned depth) {
  const struct object *object = memory_object_at(writer->memory, address);
  if (!object || object->made_by_library || type->is_const) return;
  bool is_bytes = (type_is_byte(type) && object->size > 1) || type->kind == TYPE_VOID;
  if (depth && address == object->address && writer_declares(writer, object->name) &&
      (is_bytes || object->size == type->size))
    code = is_bytes ? object->name : address_of(writer, object->name);
  if (!code) return;
  struct part part = {pointee_of(writer, code), .type = type, .depth = depth};
  struct output output = output_at(writer, index, part, address);
  if (!output.old) return;
  if (!is_bytes)
    observe_output(writer, index, output, !reach_holds_address(writer->memory, object));
  else if (type->kind != TYPE_VOID || !depth)
    observe_bytes(writer, output, code, type);
  for (size_t i = 1; type_is_number(type) && !is_bytes && *code != '&' &&
                     i < output.room / type->size && i < EXPORT_MAX_ASSERTIONS;
       i++)
    if (memcmp(output.old + i * type->size, output.bytes + i * type->size, type->size) != 0)
      observe(writer, (struct part){writer_text(writer, "%s[%zu]", code, i), .type = type});
}

/* Without `is_all`, a struct may be state, of which only the fields that tests use are checked. */
static void observe_output(struct writer *writer, size_t index, struct output output, bool is_all) {
  const struct type *type = output.part.type;
  if (output.part.depth > MAX_DEPTH || memcmp(output.old, output.bytes, type->size) == 0) return;
  if (type_is_bytes(type)) {
    output.room = type->size;
    observe_bytes(writer, output, output.part.code, type->target);
  } else if (type->kind == TYPE_POINTER) {
    uint64_t address = number_in_memory(type, output.bytes).words[0];
    output.part.code = checkable(writer, output.part.code, type, address);
    observe(writer, output.part);
  } else if (type->kind != TYPE_RECORD) {
    observe_value(writer, output.part);
  } else if (!type->is_union) {
    VEC_EACH (member, type->members) {
      if (member->offset + member->type->size > type->size ||
          (member->name && !is_all &&
           !interface_tests_use_field(writer->recording->interface, member->name)))
        continue;
      struct output field = {member_of(writer, output.part, member->name, member->type),
                             output.old + member->offset, output.bytes + member->offset,
                             member->type->size};
      observe_output(writer, index, field, is_all);
    }
  }
}

static int fit_of_member(const struct memory *memory, const struct type *type,
                         const uint8_t *bytes) {
  struct value value = number_in_memory(type, bytes);
  if (type->kind == TYPE_POINTER) {
    const struct object *object = memory_object_at(memory, value.words[0]);
    uint64_t room = object ? object->address + object->size - value.words[0] : 0;
    return !object || type->target->size > room ? 0 : type->target->size == room ? 4 : 3;
  }
  double real = 0;
  memcpy(&real, value.words, sizeof real);
  return type->kind != TYPE_FLOATING                                                ? 1
         : fabs(real) < PLAUSIBLE_MAGNITUDE && fabs(real) > 1 / PLAUSIBLE_MAGNITUDE ? 2
                                                                                    : 0;
}

const struct member *member_in_use(const struct memory *memory, const struct type *type,
                                   const uint8_t *bytes) {
  const struct member *best = type->members->items;
  int best_fit = -1;
  VEC_EACH (member, type->parts) {
    if (member->is_hidden || member->type->size != type->members->items->type->size) continue;
    int fit = fit_of_member(memory, member->type, bytes);
    if (fit > best_fit) best = member, best_fit = fit;
  }
  return best;
}

/* For a struct that tells the library where to write, as one with a buffer does. */
static void observe_through(struct writer *writer, size_t index, struct part whole,
                            const uint8_t *bytes) {
  const struct type *type = whole.type;
  if (type->kind == TYPE_POINTER)
    observe_target(writer, index, whole.guard ? NULL : whole.code, type->target,
                   number_in_memory(type, bytes).words[0], whole.depth);
  if (type->kind != TYPE_RECORD) return;
  const struct member *in_use = type->is_union ? member_in_use(writer->memory, type, bytes) : NULL;
  if (in_use) whole.guard = ""; /* so only a variable's own name will do */
  VEC_EACH (member, in_use ? type->parts : type->members)
    if ((!in_use || member == in_use) && member->offset + member->type->size <= type->size)
      observe_through(writer, index, member_of(writer, whole, member->name, member->type),
                      bytes + member->offset);
}

static bool changes_what_is_at(struct writer *writer, size_t index, uint64_t address) {
  struct table reached = {0};
  reach_add(&reached, writer->memory, address, 1);
  bool changes = false;
  for (size_t i = recording_call(writer->recording, index)->before;
       i < writer->recording->results[index].after; i++)
    changes |= table_get(&reached, (uintptr_t)writer->memory->changes.items[i].object) != 0;
  table_free(&reached);
  return changes;
}

/* It may hold anything after a call that has succeeded. */
static bool is_unused_error(const struct writer *writer, size_t index, const struct type *type) {
  const struct type *result = result_type(recording_call(writer->recording, index));
  return type->name && part_in(type->name, strlen(type->name), "*err*") &&
         result->kind == TYPE_POINTER && writer->recording->results[index].value;
}

static void check_object(struct writer *writer, size_t index, const char *code,
                         const struct type *type, uint64_t address) {
  const struct recording *recording = writer->recording;
  const struct object *object = memory_object_at(writer->memory, address);
  if (!object || is_unused_error(writer, index, type)) return;
  bool may_change =
      !type->is_const && (changes_what_is_at(writer, index, address) ||
                          (recording->injection.function && object_is_library_block(object)));
  bool gives_nothing = result_type(recording_call(recording, index))->kind == TYPE_VOID;
  bool is_shown = address != recording->results[index].value && (may_change || gives_nothing) &&
                  show(writer, type, code);
  const uint8_t *bytes = memory_bytes(writer->memory, address, type->size);
  if (is_shown || object->made_by_library || !bytes) return;
  observe_target(writer, index, code, type, address, 0);
  observe_through(writer, index, (struct part){pointee_of(writer, code), .type = type}, bytes);
}

static void check_argument(struct writer *writer, size_t index, const struct value *value,
                           const char *code) {
  const struct type *type = value->type->target;
  uint64_t address = value->words[0];
  const struct object *object = memory_object_at(writer->memory, address);
  struct output output = output_at(writer, index, (struct part){.type = type}, address);
  if (type->kind == TYPE_POINTER && *code == '&' && output.old) {
    check_pointer(writer, index, code + 1, type, number_in_memory(type, output.bytes).words[0]);
    return;
  }
  if (output.old && type->kind == TYPE_RECORD && !object->made_by_library && !strpbrk(code, ".-["))
    releases_hold(writer,
                  (struct holding){code + (*code == '&'), code, type, object, .start = address});
  if (!is_subject(writer, index)) return;
  if (type_is_stdio_file(value->type)) {
    if (table_get(&writer->streams, address) && address != writer->input_stream)
      observe(writer, (struct part){.code = writer_text(writer, "ftell(%s)", code)});
  } else if (is_object(type)) {
    check_object(writer, index, code, type, address);
  } else if (type->kind == TYPE_VOID && *code == '&' && output.old) {
    observe(writer, (struct part){.code = code + 1}); /* after a "..." */
  } else if (type->kind != TYPE_VOID || (object && !reach_holds_address(writer->memory, object))) {
    observe_target(writer, index, code, type, address, 0);
  }
}

void check_arguments(struct writer *writer, size_t index, const char *const *addresses) {
  const struct call *call = recording_call(writer->recording, index);
  if (writer->recording->results[index].end == CALL_UNFINISHED) return;
  memory_seek(writer->memory, writer->recording->results[index].after);
  for (size_t i = 0; i < call->arguments.count; i++) {
    const struct value *value = &call->arguments.items[i];
    bool is_repeated = false;
    for (size_t earlier = 0; earlier < i; earlier++)
      is_repeated |=
          addresses[earlier] && addresses[i] && !strcmp(addresses[earlier], addresses[i]);
    if (addresses[i] && !is_repeated && value->type &&
        (value->type->kind == TYPE_POINTER || value->type->kind == TYPE_REFERENCE))
      check_argument(writer, index, value, addresses[i]);
  }
}
