#include "engine/export/escape.h"

#include "support/files.h"

#include <ctype.h>
#include <string.h>

enum { MAX_IDENTIFIER = 48 };

static bool is_printable(uint8_t byte) { return byte >= ' ' && byte <= '~'; }

char *escape_comment(const char *text) {
  char *copy = xstrdup(text);
  for (char *at = copy; *at; at++)
    if (!is_printable(*at) || strchr("*\\?@", *at)) *at = '_';
  return copy;
}

char *escape_path(const char *root, const char *path) {
  const char *shown = path_shown(root, path);
  return escape_comment(*shown == '/' ? path_name(shown) : shown);
}

char *escape_identifier(const char *text) {
  struct bytes name = bytes_copy("", 0);
  if (!isalpha((uint8_t)*text)) bytes_printf(&name, "test_");
  for (; *text && name.size < MAX_IDENTIFIER; text++) {
    if (isalnum((uint8_t)*text))
      bytes_append(&name, text, 1);
    else if (name.data[name.size - 1] != '_')
      bytes_append(&name, "_", 1);
  }
  return (char *)name.data;
}

char *escape_shell_word(const char *text) {
  struct bytes word = bytes_copy("'", 1);
  for (const uint8_t *at = (const uint8_t *)text; *at; at++) {
    if (*at == '\'')
      bytes_printf(&word, "'\\''");
    else if (is_printable(*at) || *at == '\n')
      bytes_append(&word, at, 1);
    else
      bytes_printf(&word, "'\"$(printf '\\%03o')\"'", *at);
  }
  bytes_append(&word, "'", 1);
  return (char *)word.data;
}

bool escape_is_plain(const char *path) {
  for (; *path; path++)
    if (!isalnum((uint8_t)*path) && !strchr(" +,-./=_~", *path)) return false;
  return true;
}
