#include "engine/export/sequence/arguments.h"

#include "engine/api/literals.h"
#include "engine/api/names.h"
#include "engine/export/draft/draft.h"
#include "engine/export/draft/helpers.h"
#include "engine/export/draft/tokens.h"
#include "support/tuning.h"

#include <ctype.h>
#include <string.h>

const char *arguments_use_helper(struct call_printer *printer, const char *name) {
  VEC_PUSH(&printer->definitions, helper_definition(name));
  return name;
}

/* Calls one of two helpers, for a text and for any bytes, with the content after `first`. */
static const char *call_with_content(struct call_printer *printer, const char *for_text,
                                     const char *for_bytes, const char *first,
                                     const struct bytes *content) {
  const char *literal = printed_string(printer, content->data, content->size);
  return bytes_are_text(content)
             ? printed_text(printer, "%s(%s%s)", arguments_use_helper(printer, for_text), first,
                            literal)
             : printed_text(printer, "%s(%s%s, %zu)", arguments_use_helper(printer, for_bytes),
                            first, literal, content->size);
}

static const char *print_stream(struct call_printer *printer, const struct call_value *value,
                                const struct api_slot *slot, const struct bytes *data) {
  bool is_stream = slot->slot.kind == SLOT_STREAM;
  const char *made =
      data->size > 1 && !(data->data[0] & 1)
          ? call_with_content(printer, "stream_with_text", "stream_with", "",
                              &(struct bytes){data->data + 1, data->size - 1, 0})
          : printed_text(printer, "%s()", arguments_use_helper(printer, "empty_stream"));
  const char *name = print_declaration(
      printer, "FILE *", is_stream && strcmp(value->name, "value") != 0 ? value->name : "file", "",
      made);
  return is_stream ? name : printed_text(printer, "fileno(%s)", name);
}

static const char *print_path(struct call_printer *printer, const struct call_value *value,
                              const struct api_slot *slot, const struct bytes *data) {
  const char *name = print_declaration(
      printer, slot->slot.flags & SLOT_CONST ? "const char" : "char", value->name, "[]",
      printed_text(printer, "\"%s%s\"", printer->file_prefix, printed_name(printer, "data")));
  print_code(printer, "%s;",
             call_with_content(printer, "write_text", "write_file",
                               printed_text(printer, "%s, ", name), data));
  return name;
}

/* For the array that has just been declared. Its first values must be constants, and C89 has no
 * INFINITY or NAN. */
static void respell_reals(struct call_printer *printer, const struct api_slot *slot) {
  static const char *const spellings[][2] = {{"INFINITY", "HUGE_VAL"}, {"NAN", "(0.0 / 0.0)"}};
  if (!(slot->slot.flags & SLOT_FLOATING)) return;
  const char **code = &printer->body.items[printer->body.count - 1].code;
  for (size_t i = 0; i < COUNT_OF(spellings); i++)
    for (const char *at; *code && (at = strstr(*code, spellings[i][0]));)
      *code = printed_text(printer, "%.*s%s%s", (int)(at - *code), *code, spellings[i][1],
                           at + strlen(spellings[i][0]));
}

static const char *print_whole_array(struct call_printer *printer, const struct call_value *value,
                                     const struct api_slot *slot, const struct bytes *data) {
  const char *name = print_exact_array(printer, value, slot, data);
  respell_reals(printer, slot);
  return name;
}

static const char *print_array(struct call_printer *printer, const struct call_value *value,
                               const struct api_slot *slot, const struct bytes *data) {
  if (!value->is_copied && slot->slot.size > 1 && data->size < slot->slot.size)
    return print_zeroed(printer, value->type, value->name, 1);
  if (slot->slot.size != 1 || value->is_copied)
    return print_whole_array(printer, value, slot, data);
  const char *literal = printed_string(printer, data->data, data->size);
  if (!(slot->slot.flags & SLOT_CONST))
    return print_declaration(printer, value->type, value->name, "[]", literal);
  bool needs_cast = !code_mentions(slot->type, "void") && strcmp(value->type, "char") != 0;
  return needs_cast ? printed_text(printer, "(%s)%s", slot->type, literal) : literal;
}

static const char *print_buffer(struct call_printer *printer, const struct call_value *value,
                                const struct api_slot *slot, const struct bytes *data) {
  return step_block_length(printer->step, value->slot)
             ? print_exact_array(printer, value, slot, data)
             : print_zeroed(printer, value->type, value->name, 1);
}

static const char *print_length(struct call_printer *printer, const struct call_value *value,
                                const struct api_slot *slot, const struct bytes *data) {
  const struct api_function *function = printer->step->function;
  const struct slot *block = &function->slots.items[slot->slot.of].slot;
  const char *name = printer->outputs[printer->index][slot->slot.of + 1].variable;
  bool is_whole = name && block->kind == SLOT_BUFFER && block->size == 1 &&
                  step_block_length(printer->step, slot->slot.of) && !function->text->is_overloaded;
  return is_whole ? printed_text(printer, "sizeof(%s)", name)
                  : print_plain_number(printer, value, slot, data);
}

static size_t room_for(const struct api_slot *slot, const struct bytes *data) {
  return ((data->size / slot->slot.size + 1) / EXPORT_OUTPUT_ELEMENTS + 1) * EXPORT_OUTPUT_ELEMENTS;
}

/* A getter's output starts as something that it is unlikely to write, which shows if it does. */
static const char *print_number_out(struct call_printer *printer, const struct call_value *value,
                                    const struct api_slot *slot, const struct bytes *data) {
  struct call_value portable = *value;
  if (value->alias) portable.type = value->alias;
  const char *address = print_plain_out(printer, &portable, slot, data);
  struct printed_statement *declaration = &printer->body.items[printer->body.count - 1];
  if (!value->count && !(slot->slot.flags & SLOT_HOLDS_LENGTH) && !strchr(value->type, '*') &&
      name_has_only(value->type, "unsigned int long short float double") &&
      name_has(printer->step->function->name, "get query lookup to")) {
    declaration->declarator = printed_text(printer, "%s %s", portable.type, declaration->name);
    declaration->code = "42";
  }
  return address;
}

static const char *print_out(struct call_printer *printer, const struct call_value *value,
                             const struct api_slot *slot, const struct bytes *data) {
  const struct step *step = printer->step;
  const struct api_slot *block = &step->function->slots.items[slot->slot.of];
  if (!(slot->slot.flags & SLOT_HOLDS_LENGTH) || block->slot.kind != SLOT_UNSIZED)
    return print_number_out(printer, value, slot, data);
  const char *room =
      printed_text(printer, "%zu", room_for(block, &step->arguments[slot->slot.of].data));
  return printed_text(printer, "&%s",
                      print_declaration(printer, value->type, value->name, "", room));
}

static const char *print_unsized(struct call_printer *printer, const struct call_value *value,
                                 const struct api_slot *slot, const struct bytes *data) {
  size_t size = slot->slot.size, count = (data->size + size - 1) / size;
  size_t room = room_for(slot, data);
  if (!count) return print_zeroed(printer, value->type, value->name, room);
  struct bytes padded = bytes_copy(data->data, data->size), text = {0};
  bytes_resize(&padded, count * size);
  append_initialiser(&text, &slot->slot, padded.data, count, true);
  const char *name =
      print_declaration(printer, value->type, value->name, printed_text(printer, "[%zu]", room),
                        printed_text(printer, "%s", bytes_text(&text)));
  respell_reals(printer, slot);
  bytes_free(&padded);
  bytes_free(&text);
  return name;
}

static const char *print_opaque(struct call_printer *printer, const struct call_value *value,
                                const struct api_slot *slot, const struct bytes *data) {
  (void)slot, (void)data;
  /* With a callback, it is most likely only handed on to that. */
  VEC_EACH (other, &printer->step->function->slots)
    if (other->slot.kind == SLOT_CALLBACK && !printer->casts_objects) return "NULL";
  return print_zeroed(printer, "long", value->name, SEQUENCE_OPAQUE_BYTES / sizeof(long));
}

/* C89 has no INFINITY or NAN. */
static const char *print_number(struct call_printer *printer, const struct call_value *value,
                                const struct api_slot *slot, const struct bytes *data) {
  const char *text = print_plain_number(printer, value, slot, data);
  const char *cast = slot->slot.size == sizeof(float) ? "(float)" : "";
  if (code_mentions(text, "NAN")) return printed_text(printer, "%sstrtod(\"nan\", NULL)", cast);
  if (code_mentions(text, "INFINITY"))
    return printed_text(printer, "%s%sHUGE_VAL", cast, strchr(text, '-') ? "-" : "");
  return text;
}

void arguments_print_for_tests(struct call_printer *printer, bool faults) {
  printer->printers[SLOT_ARRAY] = faults ? print_whole_array : print_array;
  if (!faults) printer->printers[SLOT_BUFFER] = print_buffer;
  printer->printers[SLOT_LENGTH] = print_length;
  printer->printers[SLOT_OUT] = print_out;
  printer->printers[SLOT_NUMBER] = print_number;
  printer->printers[SLOT_UNSIZED] = print_unsized;
  printer->printers[SLOT_STREAM] = printer->printers[SLOT_DESCRIPTOR] = print_stream;
  printer->printers[SLOT_PATH] = print_path;
  printer->printers[SLOT_OPAQUE] = print_opaque;
  printer->file_prefix = "test-";
  printer->shares_stubs = true;
}

static bool is_parameter(struct code_token token) {
  return token.kind == TOKEN_WORD && *token.start == 'a' && token.length > 1 &&
         isdigit((uint8_t)token.start[1]);
}

/* Whether the body after a parameter's declaration uses it. */
static bool is_used(struct code_token parameter) {
  for (struct code_token token = token_after(parameter); token.kind && !token_is(token, "}");
       token = token_after(token))
    if (token.length == parameter.length && !memcmp(token.start, parameter.start, token.length))
      return true;
  return false;
}

/* A method's unused parameter loses its name. A function's is cast to void after the body's own
 * declarations, that is before its last line. */
char *arguments_quiet_stub(const char *definition) {
  bool is_class = strstr(definition, "_stub : ");
  struct bytes text = bytes_copy("", 0), casts = {0};
  const char *rest = definition;
  bool in_body = false;
  for (struct code_token token = token_at(definition); token.kind; token = token_after(token)) {
    if (token_is(token, "{") || token_is(token, "}"))
      in_body = token_is(token, "{") && (!is_class || token.start > strchr(definition, '{'));
    if (in_body || !is_parameter(token) || is_used(token)) continue;
    if (!is_class) bytes_printf(&casts, "\n  (void)%.*s;", (int)token.length, token.start);
    if (!is_class) continue;
    bytes_append(&text, rest, token.start - rest - (token.start[-1] == ' '));
    rest = token.start + token.length;
  }
  const char *end = strrchr(rest, '\n'), *last = end ? memrchr(rest, '\n', end - rest) : NULL;
  if (last && !strncmp(last, "\n  return", strlen("\n  return"))) end = last;
  if (!end) end = strchr(rest, 0);
  bytes_printf(&text, "%.*s%s%s", (int)(end - rest), rest, bytes_text(&casts), end);
  bytes_free(&casts);
  return (char *)text.data;
}
