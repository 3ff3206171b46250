#include "engine/export/sequence/arguments.h"

#include "engine/api/literals.h"
#include "engine/api/names.h"
#include "engine/export/draft/draft.h"
#include "engine/export/draft/tokens.h"
#include "report/formats/template.h"
#include "support/files.h"
#include "support/tuning.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

const char *arguments_use_helper(struct call_printer *printer, const char *name) {
  struct bytes text = {0};
  char *error = template_read(printed_text(printer, "export/%s.c.in", name), &text);
  if (error) die("%s", error);
  strings_addf(&printer->definitions, "%.*s", (int)text.size - 1, bytes_text(&text));
  bytes_free(&text);
  return name;
}

static const char *print_stream(struct call_printer *printer, const struct call_value *value,
                                const struct api_slot *slot, const struct bytes *data) {
  bool is_stream = slot->slot.kind == SLOT_STREAM;
  const char *made = "tmpfile()";
  if (data->size > 1 && !(data->data[0] & 1))
    made = printed_text(printer, "%s(%s, %zu)", arguments_use_helper(printer, "stream_with"),
                        printed_string(printer, data->data + 1, data->size - 1), data->size - 1);
  const char *name =
      print_declaration(printer, "FILE *", is_stream ? value->name : "file", "", made);
  return is_stream ? name : printed_text(printer, "fileno(%s)", name);
}

static const char *print_path(struct call_printer *printer, const struct call_value *value,
                              const struct api_slot *slot, const struct bytes *data) {
  const char *name = print_declaration(
      printer, slot->slot.flags & SLOT_CONST ? "const char" : "char", value->name, "[]",
      printed_text(printer, "\"%s%s\"", printer->file_prefix, printed_name(printer, "data")));
  print_code(printer, "%s(%s, %s, %zu);", arguments_use_helper(printer, "write_file"), name,
             printed_string(printer, data->data, data->size), data->size);
  return name;
}

/* An array's first values must be constants, and C89 has no INFINITY or NAN. */
static const char *print_reals(struct call_printer *printer, const struct call_value *value,
                               const struct api_slot *slot, const struct bytes *data) {
  static const char *const spellings[][2] = {{"INFINITY", "HUGE_VAL"}, {"NAN", "(0.0 / 0.0)"}};
  const char *name = print_exact_array(printer, value, slot, data);
  const char **code = &printer->body.items[printer->body.count - 1].code;
  for (size_t i = 0; i < COUNT_OF(spellings); i++)
    for (const char *at; *code && (at = strstr(*code, spellings[i][0]));)
      *code = printed_text(printer, "%.*s%s%s", (int)(at - *code), *code, spellings[i][1],
                           at + strlen(spellings[i][0]));
  return name;
}

static const char *print_array(struct call_printer *printer, const struct call_value *value,
                               const struct api_slot *slot, const struct bytes *data) {
  if (!value->is_copied && slot->slot.size > 1 && data->size < slot->slot.size)
    return print_zeroed(printer, value->type, value->name, 1);
  if (slot->slot.flags & SLOT_FLOATING) return print_reals(printer, value, slot, data);
  if (slot->slot.size != 1 || value->is_copied)
    return print_exact_array(printer, value, slot, data);
  const char *literal = printed_string(printer, data->data, data->size);
  if (!(slot->slot.flags & SLOT_CONST))
    return print_declaration(printer, value->type, value->name, "[]", literal);
  bool needs_cast = !code_mentions(slot->type, "void") && strcmp(value->type, "char") != 0;
  return needs_cast ? printed_text(printer, "(%s)%s", slot->type, literal) : literal;
}

static size_t room_for(const struct api_slot *slot, const struct bytes *data) {
  return ((data->size / slot->slot.size + 1) / EXPORT_OUTPUT_ELEMENTS + 1) * EXPORT_OUTPUT_ELEMENTS;
}

static const char *print_out(struct call_printer *printer, const struct call_value *value,
                             const struct api_slot *slot, const struct bytes *data) {
  const struct step *step = printer->step;
  const struct api_slot *block = &step->function->slots.items[slot->slot.of];
  if (!(slot->slot.flags & SLOT_HOLDS_LENGTH) || block->slot.kind != SLOT_UNSIZED)
    return print_plain_out(printer, value, slot, data);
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
  bytes_free(&padded);
  bytes_free(&text);
  return name;
}

static const char *print_opaque(struct call_printer *printer, const struct call_value *value,
                                const struct api_slot *slot, const struct bytes *data) {
  (void)slot, (void)data;
  return print_zeroed(printer, "long", value->name, SEQUENCE_OPAQUE_BYTES / sizeof(long));
}

/* The constant with one bit that this line of a header defines, or null. */
static const struct api_constant *flag_on_line(const struct api *api, const char *line) {
  struct code_token name = token_at(line);
  if (token_is(name, "#")) name = token_after(token_after(name));
  VEC_EACH (constant, &api->constants) {
    const char *scope = strrchr(constant->name, ':');
    if (constant->value > 0 && !(constant->value & (constant->value - 1)) &&
        token_is(name, scope ? scope + 1 : constant->name))
      return constant;
  }
  return NULL;
}

typedef VEC(const struct api_constant *) flags_t;

/* A header lists a function's flags above it: they are the last paragraph there with several. */
static flags_t flags_for(const struct api *api, const struct api_function *function) {
  struct bytes header = {0};
  flags_t found = {0}, paragraph = {0};
  file_read(function->header, &header);
  const char *line = bytes_text(&header);
  for (uint32_t number = 1; *line && number < function->line; number++) {
    size_t length = strcspn(line, "\n");
    bool is_blank = strspn(line, " \t\r") == length;
    const struct api_constant *flag = is_blank ? NULL : flag_on_line(api, line);
    if (flag) VEC_PUSH(&paragraph, flag);
    if (flag && paragraph.count > 1) {
      found.count = 0;
      VEC_EACH (each, &paragraph)
        VEC_PUSH(&found, *each);
    }
    if (is_blank) paragraph.count = 0;
    line += length + (line[length] != 0);
  }
  VEC_FREE(&paragraph);
  bytes_free(&header);
  return found;
}

/* Null if none of the bits has a name. */
static const char *print_flags(struct call_printer *printer, uint64_t bits) {
  flags_t flags = flags_for(printer->api, printer->step->function);
  const char *text = NULL;
  VEC_EACH (flag, &flags) {
    if (!(bits & (*flag)->value)) continue;
    bits &= ~(*flag)->value;
    text = text ? printed_text(printer, "%s | %s", text, (*flag)->name) : (*flag)->name;
  }
  VEC_FREE(&flags);
  return text && bits ? printed_text(printer, "%s | 0x%" PRIx64, text, bits) : text;
}

/* C89 has no INFINITY or NAN. */
static const char *print_number(struct call_printer *printer, const struct call_value *value,
                                const struct api_slot *slot, const struct bytes *data) {
  uint64_t bits = number_in(&slot->slot, data->data, data->size);
  const char *text = print_plain_number(printer, value, slot, data);
  const char *cast = slot->slot.size == sizeof(float) ? "(float)" : "";
  if (code_mentions(text, "NAN")) return printed_text(printer, "%sstrtod(\"nan\", NULL)", cast);
  if (code_mentions(text, "INFINITY"))
    return printed_text(printer, "%s%sHUGE_VAL", cast, strchr(text, '-') ? "-" : "");
  bool has_flags =
      name_says_flags(slot->name) && !(slot->slot.flags & SLOT_FLOATING) && bits <= INT32_MAX;
  const char *flags = has_flags && bits ? print_flags(printer, bits) : NULL;
  return flags ? flags : text;
}

void arguments_print_for_tests(struct call_printer *printer, bool faults) {
  if (!faults) printer->printers[SLOT_ARRAY] = print_array;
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
