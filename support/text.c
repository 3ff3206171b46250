/* One function, printable_size, decides which bytes may be shown as they are. */
#include "support/text.h"

#include <ctype.h>
#include <float.h>
#include <string.h>

/* Controls, what XML forbids, and what reorders or breaks the line around it. */
static const struct {
  uint32_t first, last;
} hidden[] = {{0x00, 0x1f},     {0x7f, 0x9f},     {0x2028, 0x202e},      {0x2066, 0x2069},
              {0xd800, 0xdfff}, {0xfffe, 0xffff}, {0x110000, UINT32_MAX}};

/* The size of the character that `text` starts with, or 0 if it must be spelled out. */
static size_t printable_size(const uint8_t *text, size_t available) {
  static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
  size_t size = *text < 0x80 ? 1 : *text < 0xc0 ? 0 : *text < 0xe0 ? 2 : *text < 0xf0 ? 3 : 4;
  if (!size || size > available || *text >= 0xf8) return 0;
  uint32_t code = size == 1 ? *text : *text & (0x7f >> size);
  for (size_t i = 1; i < size; i++) {
    if ((text[i] & 0xc0) != 0x80) return 0;
    code = code << 6 | (text[i] & 0x3f);
  }
  for (size_t i = 0; i < COUNT_OF(hidden); i++)
    if (code >= hidden[i].first && code <= hidden[i].last) return 0;
  return code >= least[size] ? size : 0;
}

void text_append_printable(struct bytes *sink, const void *text, size_t size) {
  const uint8_t *bytes = text;
  bytes_append(sink, "", 0);
  for (size_t at = 0; at < size;) {
    size_t shown = printable_size(bytes + at, size - at);
    if (shown)
      bytes_append(sink, bytes + at, shown);
    else
      bytes_printf(sink, "\\x%02x", bytes[at]);
    at += shown ? shown : 1;
  }
}

static bool is_word_byte(char byte, const char *punctuation) {
  return isascii(byte) && (isalnum(byte) || strchr(punctuation, byte));
}

void text_append_shell_word(struct bytes *sink, const char *word) {
  bool plain = *word;
  for (const char *c = word; *c; c++)
    plain &= is_word_byte(*c, "+,-./:@_");
  if (plain) {
    bytes_printf(sink, "%s", word);
    return;
  }
  bytes_printf(sink, "'");
  for (; *word; word++)
    bytes_printf(sink, *word == '\'' ? "'\\%c'" : "%c", *word);
  bytes_printf(sink, "'");
}

char *text_vprintable(const char *format, va_list arguments) {
  struct bytes shown = {0};
  char *raw = xvformat(format, arguments);
  text_append_printable(&shown, raw, strlen(raw));
  free(raw);
  return (char *)shown.data;
}

char *text_printable(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = text_vprintable(format, arguments);
  va_end(arguments);
  return text;
}

void text_line(struct bytes *sink, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = text_vprintable(format, arguments);
  va_end(arguments);
  bytes_printf(sink, "%s\n", text);
  free(text);
}

void text_append_uri(struct bytes *sink, const char *path) {
  for (; *path; path++)
    bytes_printf(sink, is_word_byte(*path, "-./_~") ? "%c" : "%%%02X", (uint8_t)*path);
}

void text_blank_zeros(struct bytes *output) {
  for (size_t i = 0; i < output->size; i++)
    if (!output->data[i]) output->data[i] = ' ';
}

char *text_take_line(char **rest) { return *rest && **rest ? strsep(rest, "\n") : NULL; }

const char *text_after(const char *text, const char *prefix) {
  size_t size = strlen(prefix);
  return strncmp(text, prefix, size) == 0 ? text + size : NULL;
}

char *text_real(double real, bool is_narrow) {
  for (int digits = is_narrow ? FLT_DIG : DBL_DIG;; digits++) {
    char *text = xformat("%.*g", digits, real);
    if (digits == DBL_DECIMAL_DIG || (is_narrow ? strtof(text, NULL) : strtod(text, NULL)) == real)
      return text;
    free(text);
  }
}
