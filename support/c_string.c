#include "support/c_string.h"

#include <string.h>

enum { PIECE_COLUMNS = 76 };

/* Octal escapes end after three digits, where hexadecimal ones would swallow what follows. */
char *c_string_of(const void *bytes, size_t size) {
  static const char raw[] = "\n\r\t\"\\", escaped[] = "nrt\"\\";
  struct bytes text = bytes_copy("\"", 1);
  size_t piece = 0;
  for (size_t i = 0; i < size; i++) {
    const uint8_t *at = (const uint8_t *)bytes + i;
    bool ends_word = i && strchr(" ,\n", at[-1]);
    if (text.size - piece > (ends_word ? PIECE_COLUMNS * 3 / 4 : PIECE_COLUMNS) &&
        (text.size - piece + size - i > PIECE_COLUMNS)) {
      bytes_printf(&text, "\"\n      \"");
      piece = text.size;
    }
    const char *special = *at ? strchr(raw, *at) : NULL;
    if (special)
      bytes_printf(&text, "\\%c", escaped[special - raw]);
    else if (*at == '?' && i > 0 && at[-1] == '?') /* or it might be a trigraph */
      bytes_printf(&text, "\\?");
    else
      bytes_printf(&text, *at >= ' ' && *at <= '~' ? "%c" : "\\%03o", *at);
  }
  bytes_append(&text, "\"", 1);
  return (char *)text.data;
}

static char take_code(const char **at, const char *digits, size_t most, int base) {
  char code[4] = "";
  size_t count = strspn(*at, digits);
  memcpy(code, *at, count < most ? count : most);
  *at += strlen(code);
  return (char)strtol(code, NULL, base);
}

void c_string_decode(struct bytes *sink, const char *escaped) {
  static const char letters[] = "abfnrtv", meanings[] = "\a\b\f\n\r\t\v", octal[] = "01234567";
  bytes_append(sink, "", 0);
  while (*escaped && *escaped != '"') {
    char byte = *escaped++;
    if (byte == '\\' && strspn(escaped, octal)) {
      byte = take_code(&escaped, octal, 3, 8);
    } else if (byte == '\\' && *escaped == 'x') {
      escaped++;
      byte = take_code(&escaped, "0123456789abcdefABCDEF", 2, 16);
    } else if (byte == '\\' && *escaped) {
      const char *letter = strchr(letters, *escaped);
      byte = letter ? meanings[letter - letters] : *escaped;
      escaped++;
    }
    bytes_append(sink, &byte, 1);
  }
}
