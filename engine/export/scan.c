#include "engine/export/scan.h"

#include "support/alloc.h"

#include <ctype.h>
#include <string.h>

static bool is_in_word(char c) {
  return isalnum((unsigned char)c) || c == '_' || c == '$' || c & 0x80;
}

const char *scan_quoted(const char *at) {
  char quote = *at++;
  while (*at && *at != quote && *at != '\n')
    at += at[0] == '\\' && at[1] ? 2 : 1;
  return at + (*at == quote);
}

const char *scan_raw_string(const char *quote) {
  char *ending = xformat(")%.*s\"", (int)strcspn(quote + 1, "(\n"), quote + 1);
  const char *end = strstr(quote, ending);
  end = end ? end + strlen(ending) : scan_quoted(quote);
  free(ending);
  return end;
}

const char *scan_line(const char *at) {
  while (*at && *at != '\n')
    at += strncmp(at, "\\\r\n", 3) == 0 ? 3 : at[0] == '\\' && at[1] ? 2 : 1;
  return at;
}

const char *scan_comment(const char *at) {
  if (at[0] != '/' || (at[1] != '/' && at[1] != '*')) return at;
  if (at[1] == '/') return scan_line(at);
  const char *end = strstr(at + 2, "*/");
  return end ? end + 2 : at + strlen(at);
}

const char *scan_number(const char *at) {
  const char *exponents = at[1] == 'x' || at[1] == 'X' ? "pP" : "eE";
  for (at++; is_in_word(*at) || *at == '.' || (*at == '\'' && is_in_word(at[1])) ||
             ((*at == '+' || *at == '-') && strchr(exponents, at[-1]));)
    at++;
  return at;
}

const char *scan_word(const char *at) {
  while (is_in_word(*at))
    at++;
  return at;
}
