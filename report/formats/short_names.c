/* One pass copies the text. When a template's arguments close, those within are short already, so
 * its defaults and its alias can be told by their spelling. */
#include "report/formats/short_names.h"

#include "support/text.h"

#include <ctype.h>
#include <string.h>

static const char *const dropped[] = {"__cxx11::", "__1::", "(anonymous namespace)::"};

static const char *const interceptors[] = {"___interceptor_", "__interceptor_trampoline_",
                                           "__interceptor_"};

/* These are the default wherever they come last among a standard template's arguments. */
static const char *const defaults[] = {"std::allocator<", "std::char_traits<",
                                       "std::less<",      "std::equal_to<",
                                       "std::hash<",      "std::default_delete<"};

/* But here they are plain types. */
static const char *const without_defaults[] = {"std::pair<", "std::tuple<", "std::variant<"};

static const struct {
  const char *argument, *prefix;
} characters[] = {{"<char>", ""}, {"<wchar_t>", "w"}};

static size_t size_of_any(const char *text, const char *const *prefixes, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (text_after(text, prefixes[i])) return strlen(prefixes[i]);
  return 0;
}

#define SIZE_OF_ANY(text, prefixes) size_of_any(text, prefixes, COUNT_OF(prefixes))

static bool is_name_byte(char c) { return isalnum((unsigned char)c) || c == '_' || c == ':'; }

/* Where the last argument of the open template at the end of `out` has its ", "; or 0. */
static size_t last_comma(const struct bytes *out, size_t open) {
  int depth = 0;
  for (size_t at = out->size; at-- > open + 1;) {
    char c = (char)out->data[at];
    depth += (c == '>' || c == ')') - (c == '<' || c == '(');
    if (c == ',' && !depth && out->data[at + 1] == ' ') return at;
  }
  return 0;
}

/* std::basic_ostream<char> is std::ostream. */
static void use_alias(struct bytes *out, size_t start, size_t open) {
  const char *name = text_after(bytes_text(out) + start, "std::basic_");
  for (size_t i = 0; name && i < COUNT_OF(characters); i++) {
    if (strcmp(bytes_text(out) + open, characters[i].argument) != 0) continue;
    char *alias = xformat("std::%s%.*s", characters[i].prefix, (int)strcspn(name, "<"), name);
    bytes_resize(out, start);
    bytes_printf(out, "%s", alias);
    free(alias);
    return;
  }
}

static void close_template(struct bytes *out, size_t open) {
  size_t start = open;
  while (start && is_name_byte((char)out->data[start - 1]))
    start--;
  bool has_defaults = text_after(bytes_text(out) + start, "std::") &&
                      !SIZE_OF_ANY(bytes_text(out) + start, without_defaults);
  for (size_t comma; has_defaults && (comma = last_comma(out, open)) &&
                     SIZE_OF_ANY(bytes_text(out) + comma + 2, defaults);)
    bytes_resize(out, comma);
  bytes_printf(out, ">");
  use_alias(out, start, open);
}

/* How much to copy as it is: a string literal, an arrow, or an operator with its angle brackets. */
static size_t size_of_token(const char *text) {
  const char *rest = text_after(text, "operator");
  if (rest) return rest - text + strspn(rest, "<>=-");
  if (*text != '"') return text_after(text, "->") ? 2 : 1;
  for (rest = text + 1; *rest && *rest != '"'; rest++)
    rest += *rest == '\\' && rest[1];
  return rest - text + (*rest != 0);
}

static size_t size_to_drop(const char *text, bool starts_name) {
  if (text_after(text, "[abi:")) return strcspn(text, "]") + (strchr(text, ']') != NULL);
  if (starts_name && text_after(text, "__asan_mem")) return strlen("__asan_");
  if (starts_name && text_after(text, "_IO_FILE")) return strlen("_IO_");
  size_t size = starts_name ? SIZE_OF_ANY(text, interceptors) : 0;
  return size ? size : SIZE_OF_ANY(text, dropped);
}

char *short_names(const char *text) {
  struct bytes out = bytes_copy("", 0);
  VEC(size_t) open = {0};
  for (size_t size; *text; text += size) {
    bool follows_name = out.size && is_name_byte((char)out.data[out.size - 1]);
    if ((size = size_to_drop(text, !follows_name))) continue;
    size = size_of_token(text);
    if (*text == '>' && open.count) {
      close_template(&out, open.items[--open.count]);
      size += text_after(text, "> >") && open.count;
      continue;
    }
    if (*text == '<' && follows_name && !strchr("<= ", text[1])) VEC_PUSH(&open, out.size);
    bytes_append(&out, text, size);
  }
  VEC_FREE(&open);
  return (char *)out.data;
}
