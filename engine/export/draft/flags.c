#include "engine/export/draft/flags.h"

#include "engine/api/names.h"
#include "engine/export/draft/calls.h"
#include "support/files.h"

#include <inttypes.h>
#include <string.h>

/* A constant with one bit, or a macro that puts its argument in several. */
struct flag {
  struct code_token name; /* of such a macro */
  const char *constant;
  uint64_t mask;
  unsigned shift;
};

typedef VEC(struct flag) flags_t;

static const struct api_constant *constant_named(const struct api *api, struct code_token name) {
  VEC_EACH (constant, &api->constants)
    if (token_is(name, name_without_scopes(constant->name))) return constant;
  return NULL;
}

static uint64_t value_of(const struct api *api, struct code_token token) {
  const struct api_constant *constant = constant_named(api, token);
  return constant ? (uint64_t)constant->value : strtoull(token.start, NULL, 0);
}

/* For `WIDTH(n) (((n) & 0xF) << 4)`. The mask is 0 for a macro with any other operator. */
static struct flag field_of(const struct api *api, struct code_token name, const char *end) {
  struct flag field = {.name = name};
  for (struct code_token token = token_after(name); token.kind && token.start < end;
       token = token_after(token)) {
    if (token_is(token, "&")) {
      field.mask = value_of(api, token = token_after(token));
    } else if (field.mask && strncmp(token.start, "<<", 2) == 0) {
      field.shift = value_of(api, token = token_after(token_after(token))) % 64;
    } else if (token.kind == TOKEN_MARK && !strchr("()", *token.start)) {
      return (struct flag){0};
    }
  }
  field.mask <<= field.shift;
  return field;
}

/* The mask is 0 if this line of a header defines none. */
static struct flag flag_on_line(const struct api *api, const char *line, const char *end) {
  struct code_token name = token_at(line);
  bool is_macro = token_is(name, "#");
  if (is_macro) name = token_after(token_after(name));
  if (is_macro && name.start[name.length] == '(') return field_of(api, name, end);
  const struct api_constant *constant = constant_named(api, name);
  if (!constant || constant->value <= 0 || constant->value & (constant->value - 1))
    return (struct flag){0};
  return (struct flag){.constant = constant->name, .mask = constant->value};
}

/* A header lists a function's flags above it: they are the last paragraph there with several. */
static flags_t flags_above(const struct api *api, const char *line, uint32_t function_line) {
  flags_t found = {0}, paragraph = {0};
  for (uint32_t number = 1; *line && number < function_line; number++) {
    size_t length = strcspn(line, "\n");
    bool is_blank = strspn(line, " \t\r") == length;
    struct flag flag = is_blank ? (struct flag){0} : flag_on_line(api, line, line + length);
    if (flag.mask) VEC_PUSH(&paragraph, flag);
    if (flag.mask && paragraph.count > 1) {
      found.count = 0;
      VEC_EACH (each, &paragraph)
        VEC_PUSH(&found, *each);
    }
    if (is_blank) paragraph.count = 0;
    line += length + (line[length] != 0);
  }
  VEC_FREE(&paragraph);
  return found;
}

static void append_field(struct bytes *text, const struct flag *field, uint64_t bits,
                         struct draft *draft) {
  char *name = xmemdup(field->name.start, field->name.length);
  char *number = xformat("%" PRIu64, (bits & field->mask) >> field->shift);
  strings_t words = name_words(name);
  bytes_printf(text, "%s(%s)", name, number);
  if (words.count) draft_name_datum(draft, number, words.items[words.count - 1])->is_size = true;
  strings_free(&words);
  free(number), free(name);
}

char *flags_text(const struct api *api, const struct api_function *function, uint64_t bits,
                 struct draft *draft) {
  struct bytes header = {0}, text = {0};
  file_read(function->header, &header);
  flags_t flags = flags_above(api, bytes_text(&header), function->line);
  VEC_EACH (flag, &flags) {
    if (!(bits & flag->mask)) continue;
    bytes_printf(&text, "%s%s", text.size ? " | " : "", flag->constant ? flag->constant : "");
    if (!flag->constant) append_field(&text, flag, bits, draft);
    bits &= ~flag->mask;
  }
  if (text.size && bits) bytes_printf(&text, " | 0x%" PRIx64, bits);
  VEC_FREE(&flags);
  bytes_free(&header);
  return (char *)text.data;
}
