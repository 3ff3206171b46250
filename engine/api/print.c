#include "engine/api/print.h"

#include "engine/api/call_text.h"
#include "engine/api/literals.h"
#include "engine/api/names.h"
#include "support/hash.h"
#include "support/table.h"
#include "support/text.h"

#include <ctype.h>

static const char feed_source[] = {
#include <feed.inc> /* made by CMake from templates/driver/ */
};

/* Words that a name taken from a type, or from the other language's parameter, might be. */
static const char reserved_words[] =
    "auto bool case char class const default delete double enum feed float function int long main "
    "module namespace new operator register short signed std struct switch take template this "
    "union "
    "unsigned void";

/* An object that a step made. */
struct output {
  const char *address; /* as an expression; null if the step was left out */
  const char *type;    /* of that expression */
  bool is_used;
};

struct printer {
  const struct api *api;
  struct bytes stubs, body;
  struct table names;
  const char *stub_names[UINT8_MAX + 1];
  struct output (*outputs)[SEQUENCE_MAX_SLOTS + 1];
  strings_t strings;
  /* Of the step that is being printed. */
  const struct step *step;
  size_t index;
  const char **texts;
};

static const char *keep(struct printer *printer, void *text) {
  VEC_PUSH(&printer->strings, text);
  return text;
}

static const char *new_name(struct printer *printer, const char *wish) {
  while (*wish == '_')
    wish++;
  if (!isalpha((uint8_t)*wish)) wish = "value";
  for (unsigned number = word_in(wish, reserved_words) ? 2 : 1;; number++) {
    const char *name = keep(printer, number > 1 ? xformat("%s%u", wish, number) : xstrdup(wish));
    if (table_add(&printer->names, hash_text(name, 0))) return name;
  }
}

/* yaml_parser_t gives "parser", and Stack<int> gives "stack". */
static const char *name_for_type(struct printer *printer, uint16_t type) {
  const char *text = printer->api->types.items[type].name;
  strings_t words = name_words(keep(printer, xmemdup(text, strcspn(text, "<"))));
  const char *wish = "object";
  VEC_EACH (word, &words)
    if (!word_in(*word, "t s struct type ptr")) wish = *word;
  const char *name = new_name(printer, wish);
  strings_free(&words);
  return name;
}

/* Starts a line that declares a variable, which is an array if `count` is not 0. */
static const char *declare(struct printer *printer, const char *prefix, const char *type,
                           const char *wish, size_t count) {
  const char *name = new_name(printer, wish);
  bytes_printf(&printer->body, "  %s", prefix);
  append_declaration(&printer->body, type, name);
  if (count) bytes_printf(&printer->body, "[%zu]", count);
  return name;
}

static const char *declare_zeroed(struct printer *printer, const char *type, const char *wish,
                                  size_t count) {
  const char *name = declare(printer, "", type, wish, count);
  bytes_printf(&printer->body, printer->api->is_cxx ? "{};\n" : " = {0};\n");
  return name;
}

static const char *cast(struct printer *printer, const char *type, const char *text) {
  return keep(printer, xformat("(%s)%s", type, text));
}

static const char *address_of(struct printer *printer, const char *name) {
  return keep(printer, xformat("&%s", name));
}

static const char *string_of(struct printer *printer, const void *data, size_t size) {
  struct bytes text = {0};
  append_string(&text, data, size);
  return keep(printer, text.data);
}

static const char *number_text(struct printer *printer, const struct api_slot *slot,
                               uint64_t bits) {
  struct bytes text = {0};
  append_number(&text, &slot->slot, bits);
  keep(printer, text.data);
  bool is_exact = word_in(slot->type, "double float") ||
                  (!strcmp(slot->type, "int") && (int32_t)bits != INT32_MIN);
  return printer->step->function->text->is_overloaded && !is_exact
             ? cast(printer, slot->type, bytes_text(&text))
             : bytes_text(&text);
}

/* How many elements the interpreter gives the slot's block. */
static size_t length_of(const struct step *step, unsigned index) {
  const struct slot *slot = &step->function->slots.items[index].slot;
  const struct bytes *data = &step->arguments[index].data;
  if (step->arguments[index].form == ARGUMENT_NULL) return 0;
  size_t count = 0;
  switch (slot->kind) {
  case SLOT_ARRAY:
    return data->size / slot->size;
  case SLOT_BUFFER:
    return number_in(&(struct slot){.size = 2}, data->data, data->size);
  case SLOT_UNSIZED:
    return SEQUENCE_UNSIZED_BYTES / slot->size;
  case SLOT_TEXTS:
    for (size_t at = 0; at < data->size; at += strlen(bytes_text(data) + at) + 1)
      count++;
    return count;
  default:
    return strlen(bytes_text(data));
  }
}

static const char *print_text(struct printer *printer, const struct call_value *value,
                              const struct api_slot *slot, const struct bytes *data) {
  const char *literal = string_of(printer, data->data, strlen(bytes_text(data)));
  if (slot->slot.flags & SLOT_CONST)
    return strcmp(value->type, "char") != 0 ? cast(printer, slot->type, literal) : literal;
  const char *name = declare(printer, "", value->type, value->name, 0);
  bytes_printf(&printer->body, "[] = %s;\n", literal);
  return name;
}

/* No array is empty, so an empty block is the end of one. */
static const char *print_array(struct printer *printer, const struct call_value *value,
                               const struct api_slot *slot, const struct bytes *data) {
  size_t count = length_of(printer->step, value->slot);
  if (value->is_copied) return string_of(printer, data->data, count);
  if (!count)
    return keep(printer, xformat("%s + 1", declare_zeroed(printer, value->type, value->name, 1)));
  if (slot->slot.kind == SLOT_BUFFER)
    return declare_zeroed(printer, value->type, value->name, count);
  const char *name = declare(printer, "", value->type, value->name, count);
  bytes_printf(&printer->body, " = ");
  append_initialiser(&printer->body, &slot->slot, data->data, count, !printer->api->is_cxx);
  bytes_printf(&printer->body, ";\n");
  return name;
}

static const char *print_unsized(struct printer *printer, const struct call_value *value,
                                 const struct api_slot *slot, const struct bytes *data) {
  size_t size = slot->slot.size, count = (data->size + size - 1) / size;
  size_t room = SEQUENCE_UNSIZED_BYTES / size;
  struct bytes padded = bytes_copy(bytes_text(data), data->size);
  bytes_resize(&padded, count * size);
  const char *name = declare(printer, "static ", value->type, value->name, room);
  if (count) {
    bytes_printf(&printer->body, " = ");
    append_initialiser(&printer->body, &slot->slot, padded.data, count, true);
  }
  bytes_printf(&printer->body, ";\n");
  bytes_free(&padded);
  return name;
}

static const char *print_texts(struct printer *printer, const struct call_value *value,
                               const struct api_slot *slot, const struct bytes *data) {
  (void)slot;
  const char *name = declare(printer, "", value->type, value->name, 0);
  const char *conversion = text_after(value->type, "const ") ? "" : "(char *)";
  bytes_printf(&printer->body, "[] = {");
  for (size_t at = 0; at < data->size; at += strlen(bytes_text(data) + at) + 1)
    bytes_printf(&printer->body, "%s%s, ", conversion,
                 string_of(printer, data->data + at, strlen(bytes_text(data) + at)));
  bytes_printf(&printer->body, "NULL};\n");
  return name;
}

static const char *print_out(struct printer *printer, const struct call_value *value,
                             const struct api_slot *slot, const struct bytes *data) {
  (void)data;
  if (slot->slot.flags & SLOT_HOLDS_LENGTH) {
    const char *name = declare(printer, "", value->type, value->name, 0);
    bytes_printf(&printer->body, " = %zu;\n", length_of(printer->step, slot->slot.of));
    return address_of(printer, name);
  }
  const char *name =
      declare_zeroed(printer, value->type, text_or(value->name, "out"), value->count);
  struct output *output = &printer->outputs[printer->index][value->slot + 1];
  output->address = slot->slot.kind == SLOT_OUT ? name : address_of(printer, name);
  output->type = slot->slot.kind == SLOT_OUT ? value->type : slot->type;
  return value->count ? name : address_of(printer, name);
}

static void print_write(struct printer *printer, const char *file, const uint8_t *data,
                        size_t size) {
  if (size)
    bytes_printf(&printer->body, "  fwrite(%s, 1, %zu, %s);\n", string_of(printer, data, size),
                 size, file);
}

static const char *print_stream(struct printer *printer, const struct call_value *value,
                                const struct api_slot *slot, const struct bytes *data) {
  bool is_stream = slot->slot.kind == SLOT_STREAM;
  const char *name = declare(printer, "", "FILE *", is_stream ? value->name : "file", 0);
  bytes_printf(&printer->body, " = tmpfile();\n");
  if (data->size > 1 && !(data->data[0] & 1)) {
    print_write(printer, name, data->data + 1, data->size - 1);
    bytes_printf(&printer->body, "  rewind(%s);\n", name);
  }
  return is_stream ? name : keep(printer, xformat("fileno(%s)", name));
}

static const char *print_path(struct printer *printer, const struct call_value *value,
                              const struct api_slot *slot, const struct bytes *data) {
  (void)value;
  const char *name = declare(printer, "", "FILE *", "file", 0);
  const char *path = keep(printer, xformat("\"symtest-%s\"", name));
  bytes_printf(&printer->body, " = fopen(%s, \"wb\");\n", path);
  print_write(printer, name, data->data, data->size);
  bytes_printf(&printer->body, "  fclose(%s);\n", name);
  return slot->slot.flags & SLOT_CONST ? path : cast(printer, slot->type, path);
}

static const char *print_path_of_no_file(struct printer *printer, const struct api_slot *slot,
                                         enum argument_form form) {
  const char *path =
      form == ARGUMENT_DIRECTORY ? "\"symtest-directory\"" : "\"symtest-missing/file\"";
  if (form == ARGUMENT_DIRECTORY) bytes_printf(&printer->body, "  mkdir(%s, 0700);\n", path);
  return slot->slot.flags & SLOT_CONST ? path : cast(printer, slot->type, path);
}

/* Gives each statement of a stub a line of its own. */
static void append_in_lines(struct bytes *sink, const char *code) {
  int depth = 0;
  for (const char *at = code; *at; at++) {
    depth += *at == '{';
    depth -= at[1] == '}';
    if (*at == ' ' && strchr("{;}", at[-1]))
      bytes_printf(sink, "\n%*s", 2 * depth, "");
    else
      bytes_append(sink, at, 1);
  }
  bytes_printf(sink, "\n\n");
}

static const char *print_callback(struct printer *printer, const struct call_value *value,
                                  const struct api_slot *slot, const struct bytes *data) {
  (void)value;
  const struct api_stub *stub = &printer->api->stubs.items[slot->slot.of];
  const char **name = &printer->stub_names[slot->slot.of];
  bool is_first = !*name;
  if (is_first) {
    *name = new_name(printer, keep(printer, xformat("%s_stub", stub->name)));
    if (stub->is_fed) bytes_printf(&printer->stubs, "static struct feed %s_feed;\n", *name);
    struct bytes line = {0};
    append_stub(&line, stub, *name, keep(printer, xformat("take(&%s_feed, ", *name)));
    append_in_lines(&printer->stubs, keep(printer, line.data));
  }
  if (stub->is_fed && (data->size || !is_first))
    bytes_printf(&printer->body, "  %s_feed.bytes = %s, %s_feed.size = %zu;\n", *name,
                 string_of(printer, data->data, data->size), *name, data->size);
  return *name;
}

static const char *print_opaque(struct printer *printer, const struct call_value *value,
                                const struct api_slot *slot, const struct bytes *data) {
  (void)slot, (void)data;
  return declare_zeroed(printer, "uint64_t", text_or(value->name, "opaque"),
                        SEQUENCE_OPAQUE_BYTES / sizeof(uint64_t));
}

static const char *print_number(struct printer *printer, const struct call_value *value,
                                const struct api_slot *slot, const struct bytes *data) {
  if (slot->slot.kind == SLOT_LENGTH) {
    const char *text = number_text(printer, slot, length_of(printer->step, slot->slot.of));
    const struct call_value *block = value - 1;
    return block->is_copied && *text == '(' ? strchr(text, ')') + 1 : text;
  }
  uint64_t bits = number_in(&slot->slot, data->data, data->size);
  for (size_t i = 0; i < slot->slot.value_count; i++)
    if ((uint64_t)slot->slot.values[i] == bits) return slot->labels.items[i];
  return number_text(printer, slot, bits);
}

static const char *print_object(struct printer *printer, const struct call_value *value,
                                const struct api_slot *slot) {
  const struct sequence_argument *argument = &printer->step->arguments[value->slot];
  struct output given = printer->outputs[argument->step][argument->output];
  struct output *own = &printer->outputs[printer->index][value->slot + 1];
  own->address = given.address, own->type = given.type;
  if (!given.address) return "NULL";
  bool loses_const = text_after(given.type, "const ") && !text_after(slot->type, "const ");
  if (!loses_const &&
      (!printer->step->function->text->is_overloaded || !strcmp(given.type, slot->type)))
    return given.address;
  return keep(printer, xformat("((%s)%s)", slot->type, given.address));
}

static const char *print_slot(struct printer *printer, const struct call_value *value) {
  static const char *(*const printers[SLOT_KIND_COUNT])(struct printer *, const struct call_value *,
                                                        const struct api_slot *,
                                                        const struct bytes *) = {
      [SLOT_NUMBER] = print_number, [SLOT_CHOICE] = print_number,
      [SLOT_LENGTH] = print_number, [SLOT_TEXT] = print_text,
      [SLOT_ARRAY] = print_array,   [SLOT_BUFFER] = print_array,
      [SLOT_TEXTS] = print_texts,   [SLOT_UNSIZED] = print_unsized,
      [SLOT_OUT] = print_out,       [SLOT_OBJECT] = print_out,
      [SLOT_STREAM] = print_stream, [SLOT_DESCRIPTOR] = print_stream,
      [SLOT_PATH] = print_path,     [SLOT_CALLBACK] = print_callback,
      [SLOT_OPAQUE] = print_opaque,
  };
  const struct api_slot *slot = &printer->step->function->slots.items[value->slot];
  const struct sequence_argument *argument = &printer->step->arguments[value->slot];
  if (argument->form == ARGUMENT_OBJECT) return print_object(printer, value, slot);
  if (argument->form > ARGUMENT_OBJECT) return print_path_of_no_file(printer, slot, argument->form);
  if (argument->form == ARGUMENT_DATA || !(slot->slot.flags & SLOT_NULLABLE))
    return printers[slot->slot.kind](printer, value, slot, &argument->data);
  bool needs_type = printer->step->function->text->is_overloaded || slot->slot.kind == SLOT_ARRAY ||
                    slot->slot.kind == SLOT_BUFFER;
  if (needs_type) return cast(printer, slot->type, "NULL");
  return printer->api->is_cxx ? "nullptr" : "NULL";
}

static const char *value_text(void *context, int index);

static const char *expand(struct printer *printer, const char *form) {
  struct bytes text = bytes_copy("", 0);
  form_expand(&text, form, value_text, printer);
  return keep(printer, text.data);
}

static const char *print_aggregate(struct printer *printer, const struct call_value *value) {
  const char *list = "";
  VEC_EACH (assignment, &value->assignments)
    list = keep(printer,
                xformat("%s%s%s", list, *list ? ", " : "", value_text(printer, assignment->value)));
  bool is_cxx = printer->api->is_cxx;
  const char *name = declare(printer, "", is_cxx ? "auto" : value->type, value->name, 0);
  bytes_printf(&printer->body, " = %s{%s};\n", is_cxx ? value->type : "", list);
  return name;
}

static const char *print_variable(struct printer *printer, const struct call_value *value) {
  if (value->is_listable) return print_aggregate(printer, value);
  const char *name;
  if (value->form) {
    const char *first = expand(printer, value->form);
    /* `std::string name = std::string("a", 1)` says the type twice. */
    const char *arguments = text_after(first, value->type);
    name = declare(printer, "", value->type, value->name, 0);
    if (arguments && *arguments == '(' && arguments[1] != ')')
      bytes_printf(&printer->body, "%s;\n", arguments);
    else
      bytes_printf(&printer->body, printer->api->is_cxx ? "{%s};\n" : " = %s;\n", first);
  } else {
    name = declare_zeroed(printer, value->type, value->name, value->count);
  }
  VEC_EACH (assignment, &value->assignments) {
    const char *text = value_text(printer, assignment->value);
    /* In C++ a field may start as something other than 0. */
    if (!printer->api->is_cxx && word_in(text, "0 0.0 0.0f NULL")) continue;
    bytes_printf(&printer->body, "  ");
    append_assignment(&printer->body, name, assignment, text);
    bytes_printf(&printer->body, "\n");
  }
  return name;
}

static const char *value_text(void *context, int index) {
  struct printer *printer = context;
  const struct call_value *value = &printer->step->function->text->values.items[index];
  const char **text = &printer->texts[index];
  if (*text) return *text;
  if (value->kind == VALUE_VARIABLE) return *text = print_variable(printer, value);
  if (value->kind != VALUE_FORM) return *text = print_slot(printer, value);
  bool is_absent =
      value->slot != NO_SLOT && printer->step->arguments[value->slot].form == ARGUMENT_NULL;
  return *text = is_absent ? value->absent : expand(printer, value->form);
}

static void print_step(struct printer *printer, bool throws) {
  const struct api_function *function = printer->step->function;
  const struct call_text *text = function->text;
  struct output *result = &printer->outputs[printer->index][0];
  printer->texts = xcalloc(text->values.count, sizeof *printer->texts);
  bool keeps_result = !throws && (result->is_used || function->result_flags & RESULT_IS_NEW);
  const char *call = value_text(printer, keeps_result ? text->result : text->call);
  bytes_printf(&printer->body, "  ");
  if (keeps_result) {
    const char *name = function->result_type ? name_for_type(printer, function->result_type)
                                             : new_name(printer, "text");
    append_declaration(&printer->body, text->result_type, name);
    bytes_printf(&printer->body, " = ");
    bool is_struct = text->use == USE_STRUCT;
    result->address = is_struct ? address_of(printer, name) : name;
    result->type = keep(printer, xformat(is_struct ? "%s *" : "%s", text->result_type));
  }
  bytes_printf(&printer->body, throws ? "try { %s; } catch (...) {}\n" : "%s;\n", call);
  free(printer->texts);
}

static char *assemble(const struct printer *printer) {
  struct bytes code = {0}, program = {0};
  if (strstr(bytes_text(&printer->stubs), "struct feed")) bytes_printf(&code, "%s\n", feed_source);
  bytes_printf(&code, "%sint main(%s) {\n%s  return 0;\n}\n", bytes_text(&printer->stubs),
               printer->api->is_cxx ? "" : "void", bytes_text(&printer->body));
  bytes_printf(&program, "%s", common_includes);
  append_system_includes(&program, bytes_text(&code), printer->api->is_cxx);
  VEC_EACH (header, &printer->api->include_names)
    bytes_printf(&program, "#include \"%s\"\n", *header);
  bytes_printf(&program, "\n%s", bytes_text(&code));
  bytes_free(&code);
  return (char *)program.data;
}

static uint8_t end_of(const struct sequence_log *log, size_t index) {
  return log && index < log->step_count ? log->steps[index].end : STEP_NOT_REACHED;
}

char *sequence_print_run(const struct api *api, const sequence_t *sequence,
                         const struct sequence_log *log) {
  struct printer printer = {api, .outputs = xcalloc(sequence->count + 1, sizeof *printer.outputs)};
  /* A variable must not hide what a later line names. */
  VEC_EACH (type, &api->types)
    table_add(&printer.names, hash_text(type->name, 0));
  for (size_t at = 0; at < sequence->count; at++) {
    const struct step *step = &sequence->items[at];
    table_add(&printer.names, hash_text(step->function->name, 0));
    VEC_EACH (value, &step->function->text->values)
      if (value->type) table_add(&printer.names, hash_text(value->type, 0));
    for (size_t i = 0; end_of(log, at) != STEP_PASSED_OVER && i < step->function->slots.count; i++)
      if (step->arguments[i].form == ARGUMENT_OBJECT)
        printer.outputs[step->arguments[i].step][step->arguments[i].output].is_used = true;
  }
  for (printer.index = 0; printer.index < sequence->count; printer.index++) {
    printer.step = &sequence->items[printer.index];
    uint8_t end = end_of(log, printer.index);
    if (end != STEP_PASSED_OVER) print_step(&printer, end == STEP_THREW);
  }
  char *program = assemble(&printer);
  bytes_free(&printer.stubs);
  bytes_free(&printer.body);
  table_free(&printer.names);
  strings_free(&printer.strings);
  free(printer.outputs);
  return program;
}
