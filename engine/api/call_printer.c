#include "engine/api/call_printer.h"

#include "engine/api/literals.h"
#include "engine/api/names.h"
#include "support/hash.h"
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

const char *printed_name(struct call_printer *printer, const char *wish) {
  wish = text_or(wish, "value");
  while (*wish == '_')
    wish++;
  if (!isalpha((uint8_t)*wish)) wish = "value";
  for (unsigned number = word_in(wish, reserved_words) ? 2 : 1;; number++) {
    const char *name =
        text_pool_keep(&printer->pool, number > 1 ? xformat("%s%u", wish, number) : xstrdup(wish));
    if (table_add(&printer->names, hash_text(name, 0))) return name;
  }
}

/* yaml_parser_t gives "parser", and Stack<int> gives "stack". */
const char *printed_name_for_type(struct call_printer *printer, uint16_t type) {
  const char *text = printer->api->types.items[type].name;
  strings_t words = name_words(text_pool_keep(&printer->pool, xmemdup(text, strcspn(text, "<"))));
  const char *wish = "object";
  VEC_EACH (word, &words)
    if (!word_in(*word, "t s struct type ptr")) wish = *word;
  const char *name = printed_name(printer, wish);
  strings_free(&words);
  return name;
}

void print_code(struct call_printer *printer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *code = xvformat(format, arguments);
  va_end(arguments);
  VEC_PUSH(&printer->body,
           (struct printed_statement){.code = text_pool_keep(&printer->pool, code)});
}

static const char *declare_named(struct call_printer *printer, const char *type, const char *name,
                                 const char *suffix, const char *value) {
  struct bytes declarator = {0};
  append_declaration(&declarator, type, name);
  bytes_printf(&declarator, "%s", suffix);
  VEC_PUSH(&printer->body, (struct printed_statement){
                               text_pool_keep(&printer->pool, declarator.data), name, value});
  return name;
}

const char *print_declaration(struct call_printer *printer, const char *type, const char *wish,
                              const char *suffix, const char *value) {
  return declare_named(printer, type, printed_name(printer, wish), suffix, value);
}

const char *print_zeroed(struct call_printer *printer, const char *type, const char *wish,
                         size_t count) {
  bool is_cxx = printer->api->is_cxx;
  const char *size = count ? printed_text(printer, "[%zu]", count) : "";
  return print_declaration(printer, type, wish,
                           printed_text(printer, "%s%s", size, is_cxx ? "{}" : ""),
                           is_cxx ? NULL : "{0}");
}

static const char *initialiser_of(struct call_printer *printer, const struct api_slot *slot,
                                  const uint8_t *data, size_t count, bool may_be_string) {
  struct bytes text = {0};
  append_initialiser(&text, &slot->slot, data, count, may_be_string);
  return text_pool_keep(&printer->pool, text.data);
}

static const char *cast(struct call_printer *printer, const char *type, const char *text) {
  return printed_text(printer, "(%s)%s", type, text);
}

static const char *address_of(struct call_printer *printer, const char *name) {
  return printed_text(printer, "&%s", name);
}

const char *printed_string(struct call_printer *printer, const void *data, size_t size) {
  struct bytes text = {0};
  append_string(&text, data, size);
  return text_pool_keep(&printer->pool, text.data);
}

static const char *number_text(struct call_printer *printer, const struct api_slot *slot,
                               uint64_t bits) {
  struct bytes text = {0};
  append_number(&text, &slot->slot, bits);
  text_pool_keep(&printer->pool, text.data);
  bool is_exact = word_in(slot->type, "double float") ||
                  (!strcmp(slot->type, "int") && (int32_t)bits != INT32_MIN);
  return printer->step->function->text->is_overloaded && !is_exact
             ? cast(printer, slot->type, bytes_text(&text))
             : bytes_text(&text);
}

size_t step_block_length(const struct step *step, unsigned index) {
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

static const char *print_text(struct call_printer *printer, const struct call_value *value,
                              const struct api_slot *slot, const struct bytes *data) {
  const char *literal = printed_string(printer, data->data, strlen(bytes_text(data)));
  if (slot->slot.flags & SLOT_CONST)
    return strcmp(value->type, "char") != 0 ? cast(printer, slot->type, literal) : literal;
  return print_declaration(printer, value->type, value->name, "[]", literal);
}

/* No array is empty, so an empty block is the end of one. */
const char *print_exact_array(struct call_printer *printer, const struct call_value *value,
                              const struct api_slot *slot, const struct bytes *data) {
  size_t count = step_block_length(printer->step, value->slot);
  if (value->is_copied) return printed_string(printer, data->data, count);
  if (!count)
    return printed_text(printer, "%s + 1", print_zeroed(printer, value->type, value->name, 1));
  if (slot->slot.kind == SLOT_BUFFER) return print_zeroed(printer, value->type, value->name, count);
  return print_declaration(printer, value->type, value->name, printed_text(printer, "[%zu]", count),
                           initialiser_of(printer, slot, data->data, count, !printer->api->is_cxx));
}

static const char *print_unsized(struct call_printer *printer, const struct call_value *value,
                                 const struct api_slot *slot, const struct bytes *data) {
  size_t size = slot->slot.size, count = (data->size + size - 1) / size;
  size_t room = SEQUENCE_UNSIZED_BYTES / size;
  struct bytes padded = bytes_copy(bytes_text(data), data->size);
  bytes_resize(&padded, count * size);
  const char *name =
      print_declaration(printer, value->type, value->name, printed_text(printer, "[%zu]", room),
                        count ? initialiser_of(printer, slot, padded.data, count, true) : NULL);
  struct printed_statement *declaration = &printer->body.items[printer->body.count - 1];
  declaration->declarator = printed_text(printer, "static %s", declaration->declarator);
  bytes_free(&padded);
  return name;
}

static const char *print_texts(struct call_printer *printer, const struct call_value *value,
                               const struct api_slot *slot, const struct bytes *data) {
  (void)slot;
  const char *conversion = text_after(value->type, "const ") ? "" : "(char *)", *list = "";
  for (size_t at = 0; at < data->size; at += strlen(bytes_text(data) + at) + 1)
    list = printed_text(printer, "%s%s%s, ", list, conversion,
                        printed_string(printer, data->data + at, strlen(bytes_text(data) + at)));
  return print_declaration(printer, value->type, value->name, "[]",
                           printed_text(printer, "{%sNULL}", list));
}

const char *print_plain_out(struct call_printer *printer, const struct call_value *value,
                            const struct api_slot *slot, const struct bytes *data) {
  (void)data;
  if (slot->slot.flags & SLOT_HOLDS_LENGTH) {
    size_t length = step_block_length(printer->step, slot->slot.of);
    return address_of(printer, print_declaration(printer, value->type, value->name, "",
                                                 printed_text(printer, "%zu", length)));
  }
  const char *name = print_zeroed(printer, value->type, text_or(value->name, "out"), value->count);
  struct printed_output *output = &printer->outputs[printer->index][value->slot + 1];
  output->address = slot->slot.kind == SLOT_OUT ? name : address_of(printer, name);
  output->type = slot->slot.kind == SLOT_OUT ? value->type : slot->type;
  return value->count ? name : address_of(printer, name);
}

static void print_write(struct call_printer *printer, const char *file, const uint8_t *data,
                        size_t size) {
  if (size)
    print_code(printer, "fwrite(%s, 1, %zu, %s);", printed_string(printer, data, size), size, file);
}

static const char *print_stream(struct call_printer *printer, const struct call_value *value,
                                const struct api_slot *slot, const struct bytes *data) {
  bool is_stream = slot->slot.kind == SLOT_STREAM;
  const char *name =
      print_declaration(printer, "FILE *", is_stream ? value->name : "file", "", "tmpfile()");
  if (data->size > 1 && !(data->data[0] & 1)) {
    print_write(printer, name, data->data + 1, data->size - 1);
    print_code(printer, "rewind(%s);", name);
  }
  return is_stream ? name : printed_text(printer, "fileno(%s)", name);
}

static const char *print_path(struct call_printer *printer, const struct call_value *value,
                              const struct api_slot *slot, const struct bytes *data) {
  (void)value;
  const char *name = printed_name(printer, "file");
  const char *path = printed_text(printer, "\"%s%s\"", printer->file_prefix, name);
  declare_named(printer, "FILE *", name, "", printed_text(printer, "fopen(%s, \"wb\")", path));
  print_write(printer, name, data->data, data->size);
  print_code(printer, "fclose(%s);", name);
  return slot->slot.flags & SLOT_CONST ? path : cast(printer, slot->type, path);
}

static const char *print_path_of_no_file(struct call_printer *printer, const struct api_slot *slot,
                                         enum argument_form form) {
  const char *path = printed_text(printer, "\"%s%s\"", printer->file_prefix,
                                  form == ARGUMENT_DIRECTORY ? "directory" : "missing/file");
  if (form == ARGUMENT_DIRECTORY) print_code(printer, "mkdir(%s, 0700);", path);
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
}

static const char *print_callback(struct call_printer *printer, const struct call_value *value,
                                  const struct api_slot *slot, const struct bytes *data) {
  (void)value;
  const struct api_stub *stub = &printer->api->stubs.items[slot->slot.of];
  const char **name = &printer->stub_names[slot->slot.of];
  bool is_first = !*name;
  if (is_first) {
    unsigned namesakes = 0; /* so that a stub has one name in all programs */
    for (const struct api_stub *other = printer->api->stubs.items; other < stub; other++)
      namesakes += strcmp(other->name, stub->name) == 0;
    *name = printed_name(printer,
                         namesakes ? printed_text(printer, "%s%u_stub", stub->name, namesakes + 1)
                                   : printed_text(printer, "%s_stub", stub->name));
    struct bytes line = {0}, definition = {0};
    if (stub->is_fed && table_add(&printer->names, hash_text(feed_source, 0)))
      strings_addf(&printer->definitions, "%.*s", (int)strlen(feed_source) - 1, feed_source);
    if (stub->is_fed) bytes_printf(&definition, "static struct feed %s_feed;\n", *name);
    append_stub(&line, stub, *name, printed_text(printer, "take(&%s_feed, ", *name));
    append_in_lines(&definition, text_pool_keep(&printer->pool, line.data));
    VEC_PUSH(&printer->definitions, (char *)definition.data);
  }
  if (stub->is_fed && (data->size || !is_first || printer->shares_stubs))
    print_code(printer, "%s_feed.bytes = %s, %s_feed.size = %zu;", *name,
               printed_string(printer, data->data, data->size), *name, data->size);
  return *name;
}

static const char *print_opaque(struct call_printer *printer, const struct call_value *value,
                                const struct api_slot *slot, const struct bytes *data) {
  (void)slot, (void)data;
  return print_zeroed(printer, "uint64_t", text_or(value->name, "opaque"),
                      SEQUENCE_OPAQUE_BYTES / sizeof(uint64_t));
}

const char *print_plain_number(struct call_printer *printer, const struct call_value *value,
                               const struct api_slot *slot, const struct bytes *data) {
  if (slot->slot.kind == SLOT_LENGTH) {
    const char *text = number_text(printer, slot, step_block_length(printer->step, slot->slot.of));
    const struct call_value *block = value - 1;
    return block->is_copied && *text == '(' ? strchr(text, ')') + 1 : text;
  }
  uint64_t bits = number_in(&slot->slot, data->data, data->size);
  for (size_t i = 0; i < slot->slot.value_count; i++)
    if ((uint64_t)slot->slot.values[i] == bits) return slot->labels.items[i];
  return number_text(printer, slot, bits);
}

static const char *print_object(struct call_printer *printer, const struct call_value *value,
                                const struct api_slot *slot) {
  const struct sequence_argument *argument = &printer->step->arguments[value->slot];
  struct printed_output given = printer->outputs[argument->step][argument->output];
  struct printed_output *own = &printer->outputs[printer->index][value->slot + 1];
  own->address = given.address, own->type = given.type;
  if (!given.address) return "NULL";
  bool loses_const = text_after(given.type, "const ") && !text_after(slot->type, "const ");
  bool may_be_mistaken = printer->casts_objects && printer->step->function->text->is_overloaded &&
                         strcmp(given.type, slot->type) != 0;
  if (!loses_const && !may_be_mistaken) return given.address;
  return printed_text(printer, "((%s)%s)", slot->type, given.address);
}

static const char *print_slot(struct call_printer *printer, const struct call_value *value) {
  const struct api_slot *slot = &printer->step->function->slots.items[value->slot];
  const struct sequence_argument *argument = &printer->step->arguments[value->slot];
  if (argument->form == ARGUMENT_OBJECT) return print_object(printer, value, slot);
  if (argument->form > ARGUMENT_OBJECT) return print_path_of_no_file(printer, slot, argument->form);
  if (argument->form == ARGUMENT_DATA || !(slot->slot.flags & SLOT_NULLABLE)) {
    size_t first = printer->body.count;
    const char *text = printer->printers[slot->slot.kind](printer, value, slot, &argument->data);
    VEC_PUSH(&printer->arguments, (struct printed_argument){slot, text});
    if (printer->body.count > first)
      printer->outputs[printer->index][value->slot + 1].variable = printer->body.items[first].name;
    return text;
  }
  bool is_block = slot->slot.kind == SLOT_ARRAY || slot->slot.kind == SLOT_BUFFER;
  bool needs_type =
      printer->step->function->text->is_overloaded || (is_block && printer->casts_objects);
  if (needs_type) return cast(printer, slot->type, "NULL");
  return printer->api->is_cxx ? "nullptr" : "NULL";
}

static const char *value_text(void *context, int index);

static const char *expand(struct call_printer *printer, const char *form) {
  struct bytes text = bytes_copy("", 0);
  form_expand(&text, form, value_text, printer);
  return text_pool_keep(&printer->pool, text.data);
}

static const char *print_aggregate(struct call_printer *printer, const struct call_value *value) {
  const char *list = "";
  VEC_EACH (assignment, &value->assignments)
    list = text_pool_keep(&printer->pool, xformat("%s%s%s", list, *list ? ", " : "",
                                                  value_text(printer, assignment->value)));
  bool is_cxx = printer->api->is_cxx;
  return print_declaration(printer, is_cxx ? "auto" : value->type, value->name, "",
                           printed_text(printer, "%s{%s}", is_cxx ? value->type : "", list));
}

static const char *print_variable(struct call_printer *printer, const struct call_value *value) {
  if (value->is_listable) return print_aggregate(printer, value);
  const char *name;
  if (value->form) {
    const char *first = expand(printer, value->form);
    /* `std::string name = std::string("a", 1)` says the type twice. */
    const char *arguments = text_after(first, value->type);
    if (arguments && *arguments == '(' && arguments[1] != ')')
      name = print_declaration(printer, value->type, value->name, arguments, NULL);
    else if (printer->api->is_cxx)
      name = print_declaration(printer, value->type, value->name,
                               printed_text(printer, "{%s}", first), NULL);
    else
      name = print_declaration(printer, value->type, value->name, "", first);
  } else {
    name = print_zeroed(printer, value->type, value->name, value->count);
  }
  VEC_EACH (assignment, &value->assignments) {
    const char *text = value_text(printer, assignment->value);
    /* In C++ a field may start as something other than 0. */
    if (!printer->api->is_cxx && word_in(text, "0 0.0 0.0f NULL")) continue;
    struct bytes code = {0};
    append_assignment(&code, name, assignment, text);
    print_code(printer, "%s", bytes_text(&code));
    bytes_free(&code);
  }
  return name;
}

static bool is_default(const struct step *step, const struct call_value *value) {
  if (value->slot == NO_SLOT) return false;
  const struct api_slot *slot = &step->function->slots.items[value->slot];
  const struct sequence_argument *argument = &step->arguments[value->slot];
  if (argument->form == ARGUMENT_NULL) return slot->slot.flags & SLOT_DEFAULTS_TO_NULL;
  /* A length of -1 stands for that of a terminated text. */
  if (slot->slot.kind == SLOT_LENGTH) {
    const struct bytes *block = &step->arguments[slot->slot.of].data;
    return slot->has_default && slot->default_number == -1 && block->size &&
           step->function->slots.items[slot->slot.of].slot.flags & SLOT_CONST &&
           strlen(bytes_text(block)) == block->size;
  }
  return slot->has_default && (int64_t)number_in(&slot->slot, argument->data.data,
                                                 argument->data.size) == slot->default_number;
}

/* The form of a call, less the last arguments if they are the default ones. */
static const char *without_defaults(struct call_printer *printer, const char *form) {
  for (const char *last;
       (last = strrchr(form, '$')) && strchr("( ", last > form ? last[-1] : '$');) {
    char *rest;
    const struct call_value *value =
        &printer->step->function->text->values.items[strtol(last + 1, &rest, 10)];
    if (strcmp(rest, ")") != 0 || !is_default(printer->step, value)) break;
    form = printed_text(printer, "%.*s)", (int)(last - form - (last[-1] == ' ' ? 2 : 0)), form);
  }
  return form;
}

static const char *value_text(void *context, int index) {
  struct call_printer *printer = context;
  const struct call_value *value = &printer->step->function->text->values.items[index];
  const char **text = &printer->texts[index];
  if (*text) return *text;
  if (value->kind == VALUE_VARIABLE) return *text = print_variable(printer, value);
  if (value->kind != VALUE_FORM) return *text = print_slot(printer, value);
  bool is_absent =
      value->slot != NO_SLOT && printer->step->arguments[value->slot].form == ARGUMENT_NULL;
  bool is_short = printer->omits_defaults && index == printer->step->function->text->call;
  const char *form = is_short ? without_defaults(printer, value->form) : value->form;
  return *text = is_absent ? value->absent : expand(printer, form);
}

const char *print_call(struct call_printer *printer, size_t index, bool for_result) {
  printer->index = index;
  printer->step = &printer->sequence->items[index];
  const struct call_text *text = printer->step->function->text;
  printer->texts = xcalloc(text->values.count, sizeof *printer->texts);
  const char *call = value_text(printer, for_result ? text->result : text->call);
  free(printer->texts);
  return call;
}

const char *print_result(struct call_printer *printer, const char *expression, const char *wish) {
  const struct api_function *function = printer->step->function;
  const struct call_text *text = function->text;
  struct printed_output *result = &printer->outputs[printer->index][0];
  const char *name = wish                    ? printed_name(printer, wish)
                     : function->result_type ? printed_name_for_type(printer, function->result_type)
                                             : printed_name(printer, "text");
  bool is_struct = text->use == USE_STRUCT;
  result->address = is_struct ? address_of(printer, name) : name;
  result->type = printed_text(printer, is_struct ? "%s *" : "%s", text->result_type);
  return result->variable = declare_named(printer, text->result_type, name, "", expression);
}

enum step_end step_end_in(const struct sequence_log *log, size_t index) {
  return log && index < log->step_count ? log->steps[index].end : STEP_NOT_REACHED;
}

struct call_printer call_printer_create(const struct api *api, const sequence_t *sequence,
                                        const struct sequence_log *log) {
  struct call_printer printer = {api,
                                 sequence,
                                 .outputs = xcalloc(sequence->count + 1, sizeof *printer.outputs),
                                 .printers =
                                     {
                                         [SLOT_NUMBER] = print_plain_number,
                                         [SLOT_CHOICE] = print_plain_number,
                                         [SLOT_LENGTH] = print_plain_number,
                                         [SLOT_TEXT] = print_text,
                                         [SLOT_ARRAY] = print_exact_array,
                                         [SLOT_BUFFER] = print_exact_array,
                                         [SLOT_TEXTS] = print_texts,
                                         [SLOT_UNSIZED] = print_unsized,
                                         [SLOT_OUT] = print_plain_out,
                                         [SLOT_OBJECT] = print_plain_out,
                                         [SLOT_STREAM] = print_stream,
                                         [SLOT_DESCRIPTOR] = print_stream,
                                         [SLOT_PATH] = print_path,
                                         [SLOT_CALLBACK] = print_callback,
                                         [SLOT_OPAQUE] = print_opaque,
                                     },
                                 .file_prefix = "symtest-",
                                 .casts_objects = true};
  /* A variable must not hide what a later line names. */
  VEC_EACH (type, &api->types)
    table_add(&printer.names, hash_text(type->name, 0));
  for (size_t at = 0; at < sequence->count; at++) {
    const struct step *step = &sequence->items[at];
    table_add(&printer.names, hash_text(step->function->name, 0));
    VEC_EACH (value, &step->function->text->values)
      if (value->type) table_add(&printer.names, hash_text(value->type, 0));
    for (size_t i = 0; step_end_in(log, at) != STEP_PASSED_OVER && i < step->function->slots.count;
         i++)
      if (step->arguments[i].form == ARGUMENT_OBJECT)
        printer.outputs[step->arguments[i].step][step->arguments[i].output].is_used = true;
  }
  return printer;
}

void call_printer_free(struct call_printer *printer) {
  VEC_FREE(&printer->body);
  VEC_FREE(&printer->arguments);
  strings_free(&printer->definitions);
  table_free(&printer->names);
  text_pool_free(&printer->pool);
  free(printer->outputs);
}
